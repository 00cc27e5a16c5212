package join

import (
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/order"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/vec"
)

// pairs has the left and right key of each row of a live cross join. A row keeps its pair for life, so there are no
// previous values to remember. It is also the join's order.
type pairs struct {
	mem.Ref
	lefts, rights         mem.Array[int64]
	leftOrder, rightOrder order.Order
}

func (p *pairs) hold(leftOrder, rightOrder order.Order) {
	p.leftOrder, p.rightOrder = order.Retained(leftOrder), order.Retained(rightOrder)
	p.OnFree(func() {
		p.lefts.Free()
		p.rights.Free()
		mem.ReleaseAll([]order.Order{leftOrder, rightOrder})
	})
}

// Comparator implements order.Order. Rows without a left side come last.
func (p *pairs) Comparator(ctx *exec.Context) (order.Comparator, error) {
	compareLeft, err := order.ComparatorOf(ctx, p.leftOrder)
	if err != nil {
		return nil, err
	}
	compareRight, err := order.ComparatorOf(ctx, p.rightOrder)
	return func(a, b int64) int {
		switch x, y := p.lefts.Values[a], p.lefts.Values[b]; {
		case a == b:
			return 0
		case x == y:
			return compareRight(p.rights.Values[a], p.rights.Values[b])
		case x == rowset.NoKey:
			return 1
		case y == rowset.NoKey:
			return -1
		default:
			return compareLeft(x, y)
		}
	}, err
}

// Arrange implements order.Order.
func (p *pairs) Arrange(ctx *exec.Context, rows []int64) error {
	const fewestRanked = 64
	if len(rows) < fewestRanked {
		compare, err := p.Comparator(ctx)
		if err == nil {
			slices.SortFunc(rows, compare)
		}
		return err
	}
	leftRanks, err := ranksOf(ctx, p.leftOrder, p.lefts.Values, rows)
	if err != nil {
		return err
	}
	defer leftRanks.Release()
	rightRanks, err := ranksOf(ctx, p.rightOrder, p.rights.Values, rows)
	if err != nil {
		return err
	}
	defer rightRanks.Release()
	sorted, err := sorting.Sort(ctx, []sorting.Key{{Column: leftRanks}, {Column: rightRanks}}, rowset.Run(0, len(rows)))
	defer sorted.Free()
	vec.GatherValues(sorted.Values, rows, sorted.Values, 0)
	copy(rows, sorted.Values)
	return err
}

// ranksOf returns, for each of the rows, a number that ascends with the order of its side. NoKey gets the highest.
func ranksOf(ctx *exec.Context, o order.Order, side, rows []int64) (*column.Packed, error) {
	ranks, err := mem.Make[int64](len(rows))
	if err != nil {
		return nil, err
	}
	ranked := adoptIndex(ranks)
	vec.GatherValues(ranks.Values, side, rows, 0)
	if o != nil {
		if err := keysToRanks(ctx, o, ranks.Values); err != nil {
			ranked.Release()
			return nil, err
		}
	}
	last := slices.Max(ranks.Values) + 1
	for i, rank := range ranks.Values {
		if rank == rowset.NoKey {
			ranks.Values[i] = last
		}
	}
	return ranked, nil
}

func keysToRanks(ctx *exec.Context, o order.Order, rows []int64) error {
	if err := mem.Check(len(rows), 16); err != nil {
		return err
	}
	distinct := ascending(slices.DeleteFunc(slices.Clone(rows), func(key int64) bool { return key == rowset.NoKey }))
	arranged, err := order.Arranged(ctx, o, distinct)
	if err != nil {
		return err
	}
	ranks, err := keys.New([]*dtype.Type{dtype.Long})
	if err != nil {
		return err
	}
	defer ranks.Free()
	err = scan.Serial(ctx, arranged, func(s *vec.Scratch, c scan.Chunk) error {
		ranks.Insert(s, []vec.Vector{vec.Of(dtype.Long, c.Keys.Values(s))}, c.Keys.Len())
		return nil
	})
	if err != nil {
		return err
	}
	return scan.Parallel(ctx, rowset.List(rows), func(s *vec.Scratch, c scan.Chunk) error {
		for i, rank := range ranks.Find(s, []vec.Vector{vec.Of(dtype.Long, c.Keys.Values(s))}, c.Keys.Len()) {
			rows[c.Start+i] = int64(rank)
		}
		return nil
	})
}

// Listed implements order.Order.
func (*pairs) Listed(*exec.Context, rowset.Set) (rowset.Sequence, error) { return nil, nil }

// pairSide is the index of one side.
type pairSide struct {
	*pairs
	keys *mem.Array[int64]
}

func (pairSide) Type() *dtype.Type { return dtype.Long }

func (p pairSide) Read(s *vec.Scratch, rows rowset.Keys, _ column.When) vec.Vector {
	all := vec.Of(dtype.Long, p.keys.Values)
	all.NoNulls = true
	if first, isRun := rows.AsRun(); isRun && !rows.Empty() {
		return all.Slice(int(first), int(first)+rows.Len())
	}
	return vec.GatherFrom(s, all, rows.Values(s), 0)
}
