package stream

import (
	"cmp"
	"math"
	"slices"
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// ShortestSleep is the least time between two cycles that a clock causes. Rows due sooner come in batches.
const ShortestSleep = time.Millisecond

// now is replaced in tests.
var now = func() int64 { return time.Now().UnixNano() }

// timeColumn finds a column of instants, or of longs that count nanoseconds since the epoch.
func timeColumn(t *table.Table, name string) (int, error) {
	at, err := t.Find(name)
	if err != nil {
		return 0, err
	}
	if typ := t.Columns[at[0]].Type(); typ != dtype.Instant && typ != dtype.Long {
		return 0, fault.Input("column %s has the type %v, but must hold times", name, typ)
	}
	return at[0], nil
}

// ages knows which rows are younger than a limit by the wall clock, and wakes a node when the next one no longer is.
type ages struct {
	limit time.Duration
	node  *graph.Node
	// young has the young rows by time.
	young *order.Kept
	// cutoff is the latest time that is old.
	cutoff int64
}

func newAges(limit time.Duration) (*ages, error) {
	if limit <= 0 {
		return nil, fault.Input("the length of time must be positive, not %v", limit)
	}
	return &ages{limit: limit, young: order.NewKept(nil, cmp.Compare[int64]), cutoff: now() - int64(limit)}, nil
}

func (a *ages) attach(t *table.Table) *table.Table {
	a.node = t.Node()
	a.node.Wake()
	return t
}

func timeCode(nanos int64) uint64 { return uint64(nanos) ^ 1<<63 }

// advance forgets the rows that left or changed, reads the clock, and returns the others that have become old.
func (a *ages) advance(forgotten rowset.Keys) (rowset.Keys, error) {
	for i := range forgotten.Len() {
		if key := forgotten.At(i); a.young.Contains(key) {
			if err := a.young.Remove(&a.young.Tree, key); err != nil {
				return rowset.Keys{}, err
			}
		}
	}
	a.cutoff = max(a.cutoff, now()-int64(a.limit))
	var old []int64
	a.young.Tree.From(0, func(entries []order.Entry) bool {
		for _, e := range entries {
			if e.Code > timeCode(a.cutoff) {
				return false
			}
			old = append(old, e.Key)
		}
		return true
	})
	slices.Sort(old)
	return rowset.Sorted(old), a.young.RemoveAll(rowset.Sorted(old))
}

// watch takes in rows, and tells visit whether each is young. For a null time that is null.
func (a *ages) watch(ctx *exec.Context, times column.Column, rows rowset.Sequence, visit func(*vec.Scratch, rowset.Keys, vec.Vector)) error {
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		young := vec.Take[int8](s, c.Keys.Len())
		for i, nanos := range vec.Values[int64](times.Read(s, c.Keys, column.Current)) {
			switch {
			case nanos == dtype.NullLong:
				young[i] = dtype.NullByte
			case nanos <= a.cutoff:
				young[i] = 0
			default:
				young[i] = 1
				s.Fail(a.young.Insert(&a.young.Tree, order.Entry{Code: timeCode(nanos), Key: c.Keys.At(i)}))
			}
		}
		visit(s, c.Keys, vec.Of(dtype.Bool, young))
		return nil
	})
}

func (a *ages) sleep() {
	if a.young.Len() > 0 {
		left := min(a.young.Tree.Entry(0).Code-timeCode(a.cutoff), math.MaxInt64)
		a.node.WakeIn(max(ShortestSleep, time.Duration(left)))
	}
}
