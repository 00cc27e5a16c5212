package enginetest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Kind is how a random source changes.
type Kind int

// The kinds of source.
const (
	Static     Kind = iota // flat and packed
	AppendOnly             // gains rows at the end
	AddOnly                // gains rows anywhere, in an order of its own
	General                // in key order: gains, loses and modifies rows anywhere; keys return
	Shuffled               // General with an order of its own, in which rows move
	Blink
)

type generator struct {
	name  string
	typ   *dtype.Type
	value func(s *source) any
}

// Id is unique, and Time rises with it; neither is null or modified. X is finite and never null. All others have
// nulls and repeat often; F and D also have NaN and both zeros.
var generators = []generator{
	{"Id", dtype.Long, func(s *source) any { return s.nextID }},
	{"Time", dtype.Instant, func(s *source) any { return 1_700_000_000e9 + s.nextID/2*1e9 }},
	{"X", dtype.Double, func(s *source) any { return s.w.Rand.NormFloat64() * 100 }},
	{"Sym", dtype.String, func(s *source) any { return Pick(s.w, "A", "B", "AB", "", "é") }},
	{"Key", dtype.Int, func(s *source) any { return s.w.Rand.Int32N(8) - 2 }},
	{"Text", dtype.String, func(s *source) any { return fmt.Sprint("a long common prefix ", s.w.Rand.IntN(200)) }},
	{"Flag", dtype.Bool, func(s *source) any { return int8(s.w.Rand.IntN(2)) }},
	{"B", dtype.Byte, func(s *source) any { return int8(s.w.Rand.IntN(21) - 10) }},
	{"C", dtype.Char, func(s *source) any { return uint16('a' + s.w.Rand.IntN(5)) }},
	{"S", dtype.Short, func(s *source) any { return int16(s.w.Rand.IntN(201) - 100) }},
	{"I", dtype.Int, func(s *source) any { return s.w.Rand.Int32N(101) - 50 }},
	{"L", dtype.Long, func(s *source) any { return (s.w.Rand.Int64N(61) - 30) * 1e10 }},
	{"F", dtype.Float, func(s *source) any { return float32(s.double()) }},
	{"D", dtype.Double, func(s *source) any { return s.double() }},
}

const neverNull, neverModified = 3, 2

type source struct {
	mem.Ref // as an order
	w       *World
	kind    Kind
	table   *table.Table
	rows    *rowset.Live
	stores  []*column.Store
	places  map[int64]float64
	gone    []int64
	nextKey int64
	nextID  int64
	batch   int
}

// Source returns a table with the columns above, which changes at random in Step. It may start empty.
func (w *World) Source(kind Kind) *table.Table {
	s := &source{
		w: w, kind: kind, rows: new(rowset.Live), places: map[int64]float64{},
		nextKey: Pick[int64](w, 0, 0, 65_520, 1<<32-20), batch: Pick(w, 3, 12, 40),
	}
	shape := table.Shape{Rows: s.rows, Traits: table.Traits{AddOnly: kind <= AddOnly, AppendOnly: kind <= AppendOnly, Blink: kind == Blink}}
	if kind == AddOnly || kind == Shuffled {
		shape.Order = s
	}
	for _, g := range generators {
		store := column.NewStore(g.typ)
		s.stores, shape.Names, shape.Columns = append(s.stores, store), append(shape.Names, g.name), append(shape.Columns, mem.Retained(store))
	}
	scratch := vec.NewScratch(w.Ctx)
	defer scratch.Close()
	s.add(scratch, Pick(w, 0, 5, 60, 150))
	plan := table.Describe("random source", fmt.Sprint("kind ", kind))
	s.table = w.Keep(table.Source(w.Env.Graph, shape, plan, table.Operator{Update: s.update, Stores: s.stores, Alone: true}), scratch.Err())
	if kind == Static {
		return w.Keep(s.table.Snapshot(w.Ctx))
	}
	w.sources = append(w.sources, s)
	return s.table
}

// AnySource is Source of a random kind other than Blink.
func (w *World) AnySource() *table.Table {
	return w.Source(Pick(w, Static, AppendOnly, AppendOnly, AddOnly, General, General, Shuffled, Shuffled))
}

func (s *source) double() float64 {
	if s.w.Rand.IntN(25) == 0 {
		return Pick(s.w, math.NaN(), 0, math.Copysign(0, -1))
	}
	return float64(s.w.Rand.IntN(81)-40) / 4
}

func (s *source) newRows(n int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = make(Row, len(generators))
		for j, g := range generators {
			if j < neverNull || s.w.Rand.IntN(8) > 0 {
				rows[i][j] = g.value(s)
			}
		}
		s.nextID++
	}
	return rows
}

func (s *source) add(scratch *vec.Scratch, n int) rowset.Keys {
	gaps := s.w.Rand.IntN(3) == 0
	keys := make([]int64, n)
	for i := range keys {
		if last := len(s.gone) - 1; last >= 0 && s.w.Rand.IntN(3) == 0 {
			keys[i], s.gone = s.gone[last], s.gone[:last]
		} else {
			keys[i] = s.nextKey
			if s.nextKey++; gaps {
				s.nextKey += Pick[int64](s.w, 0, 1, 2, 700, 30_000)
			}
		}
		s.places[keys[i]] = s.w.Rand.Float64()
	}
	slices.Sort(keys)
	added, rows := rowset.Sorted(keys), s.newRows(n)
	for j, store := range s.stores {
		store.Add(scratch, added, vectorOf(store.Type(), rows, j))
	}
	s.rows.Insert(added)
	return added
}

func (s *source) some(from []int64) rowset.Keys {
	share := Pick(s.w, 0, 0, 0.02, 0.1, 0.1, 0.1, 0.3, 0.3, 1)
	return rowset.Sorted(slices.DeleteFunc(slices.Clone(from), func(int64) bool { return s.w.Rand.Float64() >= share }))
}

func (s *source) update(ctx *exec.Context) (d table.Delta, err error) {
	scratch := vec.NewScratch(ctx)
	defer scratch.Close()
	existing := slices.Sorted(maps.Keys(s.places))
	d.Added = s.add(scratch, s.w.Rand.IntN(s.batch))
	if s.kind == Blink {
		d.Removed = rowset.Sorted(existing)
	}
	if s.kind == General || s.kind == Shuffled {
		d.Removed = s.some(existing)
		s.gone, existing = d.Removed.AppendTo(s.gone), slices.DeleteFunc(existing, d.Removed.Contains)
		d.Modified = s.some(existing)
		rows, share := s.newRows(d.Modified.Len()), Pick(s.w, 0.15, 0.5, 1)
		for j := neverModified; j < len(s.stores); j++ {
			if s.w.Rand.Float64() < share {
				s.stores[j].Set(scratch, d.Modified, vectorOf(s.stores[j].Type(), rows, j))
				d.Columns = d.Columns.Union(table.ColumnsAt(j))
			}
		}
	}
	if s.kind == Shuffled {
		d.Reordered = s.some(existing)
	}
	for _, key := range d.Reordered.Values(scratch) {
		s.places[key] = s.w.Rand.Float64()
	}
	for _, key := range d.Removed.Values(scratch) {
		delete(s.places, key)
	}
	s.rows.Remove(d.Removed)
	return d, scratch.Err()
}

func (s *source) compare(a, b int64) int {
	x, hasA := s.places[a]
	y, hasB := s.places[b]
	if !hasA || !hasB {
		panic(fmt.Sprintf("keys %d and %d were compared, but one is not a row", a, b))
	}
	return cmp.Compare(x, y)
}

func (s *source) Comparator(*exec.Context) (order.Comparator, error) { return s.compare, nil }

func (s *source) Arrange(_ *exec.Context, keys []int64) error {
	slices.SortFunc(keys, s.compare)
	return nil
}

func (s *source) Listed(*exec.Context, rowset.Set) (rowset.Sequence, error) { return nil, nil }
