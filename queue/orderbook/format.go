package orderbook

import (
	"encoding/binary"
	"math"

	"deephavengo/connect/wal"
	"deephavengo/engine/fault"
)

// Orders, books and records of fills each start with this byte, and go on in signed varints: see docs/order-book.md.
const formatVersion = 1

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func appendOrder(dst []byte, o *Order) []byte {
	return appendNumbers(append(dst, formatVersion), int64(o.Kind), int64(o.Side), o.ID, o.Price, o.Size, o.Tag)
}

func decodeOrder(src []byte) (Order, error) {
	d := newDecoder(src)
	o := Order{Kind: Kind(d.number()), Side: Side(d.number()), ID: d.number(), Price: d.number(), Size: d.number(), Tag: d.tag()}
	return o, d.err
}

func appendFills(dst []byte, fills []Fill) []byte {
	dst = appendNumbers(dst, int64(len(fills)))
	for i := range fills {
		f := &fills[i]
		dst = appendNumbers(dst, f.Number, f.Taker, f.Maker, f.Price, f.Size, f.Tag, int64(f.Side))
	}
	return dst
}

func (d *decoder) fills() []Fill {
	fills := make([]Fill, d.length())
	for i := range fills {
		fills[i] = Fill{d.number(), d.number(), d.number(), d.number(), d.number(), d.tag(), d.side()}
	}
	return fills
}

func appendOutcomes(dst []byte, outcomes []*Outcome) []byte {
	dst = append(dst, formatVersion)
	for _, o := range outcomes {
		if len(o.Fills) > 0 {
			dst = appendFills(append(appendNumbers(dst, int64(len(o.Symbol))), o.Symbol...), o.Fills)
		}
	}
	return dst
}

func decodeOutcomes(src []byte) (outcomes []*Outcome, _ error) {
	d := newDecoder(src)
	for len(d.rest) > 0 {
		n := d.length()
		o := &Outcome{Symbol: string(d.rest[:n])}
		d.rest = d.rest[n:]
		o.Fills, outcomes = d.fills(), append(outcomes, o)
	}
	return outcomes, d.err
}

func (e *Engine) appendMarket(dst []byte, state **market) []byte {
	m := *state
	if m == nil {
		m = new(market)
	}
	var unstored []Fill
	if m.round == e.round.Load() {
		unstored = m.Fills
	}
	dst = appendFills(appendNumbers(append(dst, formatVersion), m.fills), unstored)
	for o := range m.Resting() {
		dst = appendNumbers(dst, o.ID, int64(o.Side), o.Price, o.Size)
	}
	return dst
}

func decodeMarket(src []byte) (*market, error) {
	d, m := newDecoder(src), &market{round: 1}
	m.fills, m.Fills = d.number(), d.fills()
	for len(d.rest) > 0 {
		o := Order{Kind: Limit, ID: d.number(), Side: d.side(), Price: d.number(), Size: d.number()}
		if d.require(m.check(&o, m.find(o.ID)) == 0); d.err == nil {
			m.rest(o.ID, o.Side, o.Price, o.Size)
		}
	}
	return m, d.err
}

// decoder has nothing left after an error.
type decoder struct {
	rest []byte
	err  error
}

func newDecoder(src []byte) (d decoder) {
	if d.require(len(src) > 0); d.err != nil {
		return d
	}
	if src[0] != formatVersion {
		return decoder{err: fault.Input("%w: the order book has version %d, and this release reads up to %d", wal.ErrVersion, src[0], formatVersion)}
	}
	return decoder{rest: src[1:]}
}

func (d *decoder) require(ok bool) {
	if !ok && d.err == nil {
		d.rest, d.err = nil, fault.Input("%w: it is not what an order book stores", wal.ErrDamaged)
	}
}

func (d *decoder) between(lo, hi int64) int64 {
	n, size := binary.Varint(d.rest)
	if d.require(size > 0 && n >= lo && n <= hi); d.err != nil {
		return lo
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) number() int64 { return d.between(math.MinInt64, math.MaxInt64) }
func (d *decoder) tag() int64    { return d.between(0, math.MaxInt32) }
func (d *decoder) side() Side    { return Side(d.between(int64(Buy), int64(Sell))) }

// length reads the number of things that follow, each of a byte or more.
func (d *decoder) length() int {
	n := int(d.between(0, math.MaxInt32))
	if d.require(n <= len(d.rest)); d.err != nil {
		return 0
	}
	return n
}
