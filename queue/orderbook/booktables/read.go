package booktables

import (
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/queue/orderbook"
)

var (
	orderNames = []string{"Symbol", "Side", "Type", "OrderId", "Price", "Size"}
	orderTypes = []*dtype.Type{dtype.String, dtype.String, dtype.String, dtype.Long, dtype.Long, dtype.Long}

	sideNames = []string{orderbook.Buy: "BUY", orderbook.Sell: "SELL"}
	kindNames = []string{
		orderbook.Limit: "LIMIT", orderbook.Market: "MARKET", orderbook.ImmediateOrCancel: "IOC",
		orderbook.Cancel: "CANCEL", orderbook.Amend: "AMEND",
	}
)

// reader turns rows into orders. It leaves judging them to the books.
type reader struct {
	columns []column.Column
	symbols parser[string]
	sides   parser[orderbook.Side]
	kinds   parser[orderbook.Kind]
}

func newReader(orders *table.Table) (*reader, error) {
	positions, err := orders.Find(orderNames...)
	if err != nil {
		return nil, err
	}
	r := &reader{columns: orders.At(positions)}
	for i, c := range r.columns {
		if c.Type() != orderTypes[i] {
			hint := map[string]string{"Price": ": prices are whole ticks"}[orderNames[i]]
			return nil, fault.Input("the orders' column %s has the type %v, but needs %v%s", orderNames[i], c.Type(), orderTypes[i], hint)
		}
	}
	r.symbols.parse, r.sides.parse, r.kinds.parse = strings.Clone, named[orderbook.Side](sideNames), named[orderbook.Kind](kindNames)
	return r, nil
}

// named parses a name in any case. An unknown one gives 0.
func named[T ~uint8](names []string) func(string) T {
	return func(text string) T {
		for i, name := range names {
			if strings.EqualFold(name, text) {
				return T(i)
			}
		}
		return 0
	}
}

func (r *reader) read(ctx *exec.Context, rows rowset.Sequence, items []orderbook.Item) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		v := column.ReadAll(s, r.columns, c.Keys, column.Current)
		symbols, sides, kinds := r.symbols.all(v[0]), r.sides.all(v[1]), r.kinds.all(v[2])
		ids, prices, sizes := vec.Values[int64](v[3]), vec.Values[int64](v[4]), vec.Values[int64](v[5])
		for i := range c.Keys.Len() {
			item := &items[c.Start+i]
			item.Key, item.Event = symbols[i], orderbook.Order{ID: ids[i], Price: prices[i], Size: sizes[i], Kind: kinds[i], Side: sides[i]}
		}
		return nil
	})
}

// parser parses a column of strings, once for each dictionary code where it can. A null counts as "".
type parser[T any] struct {
	parse      func(string) T
	dictionary uint64
	byCode     []T
	values     []T
}

func (p *parser[T]) all(v vec.Vector) []T {
	p.values = p.values[:0]
	if v.Dict == nil {
		for _, text := range vec.Values[string](v) {
			p.values = append(p.values, p.parse(text))
		}
		return p.values
	}
	if p.dictionary != v.Dict.ID() {
		p.dictionary, p.byCode = v.Dict.ID(), p.byCode[:0]
	}
	// A dictionary may be new with each tick and far longer than it, so each chunk parses at most its own length.
	for n := min(v.Dict.Len(), len(p.byCode)+v.Len(), vec.InternLimit); len(p.byCode) < n; {
		p.byCode = append(p.byCode, p.parse(v.Dict.At(int32(len(p.byCode)))))
	}
	for _, code := range vec.Values[int32](v) {
		if uint(code) < uint(len(p.byCode)) {
			p.values = append(p.values, p.byCode[code])
		} else {
			p.values = append(p.values, p.parse(v.Dict.At(code)))
		}
	}
	return p.values
}
