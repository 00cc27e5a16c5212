package aggregate

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// fewestStripeChunks is the least work that repays a second set of groups and its merging.
const fewestStripeChunks = 8

// stripe is a stretch of the parent's rows with groups of its own.
type stripe struct {
	*groups
	lo, hi int
	// into has, for each of the stripe's slots, the slot in the first stripe.
	into mem.Array[int32]
}

// load folds in the parent's current rows. Each worker takes one stretch of them. Merging those in order keeps the
// groups in the order of their first rows, and since sums are exact, nothing depends on where the stretches end.
func (g *groups) load(ctx *exec.Context) error {
	rows, err := g.parent.InOrder(ctx)
	if err != nil {
		return err
	}
	if err := g.seed(ctx); err != nil {
		return err
	}
	if g.layout != nil {
		if err := g.layout.start(rows); err != nil {
			return err
		}
	}
	stripes := make([]stripe, g.stripeCount(ctx, rows.Len()))
	defer freeStripes(stripes)
	for i := range stripes {
		stripes[i] = stripe{groups: g, lo: rows.Len() * i / len(stripes), hi: rows.Len() * (i + 1) / len(stripes)}
		if i > 0 {
			if stripes[i].groups, err = newGroups(ctx, g.request); err != nil {
				return err
			}
		}
	}
	err = exec.For(ctx, len(stripes), func(ctx *exec.Context, _, i int) error {
		own := stripes[i]
		return scan.Range(ctx, rows, own.lo, own.hi, 0, func(s *vec.Scratch, c scan.Chunk) error {
			if b := own.locate(s, c.Keys, 1); b != nil {
				own.sizes.count(b)
				foldAll(s, b, own.parts)
				if g.layout != nil {
					copy(g.layout.places.Values[c.Start:], b.slots)
				}
			}
			return nil
		})
	})
	for i := 1; i < len(stripes) && err == nil; i++ {
		err = g.merge(ctx, &stripes[i])
	}
	if err != nil || g.layout == nil {
		return err
	}
	return g.layout.finish(ctx, g.sizes.Values, stripes)
}

func freeStripes(stripes []stripe) {
	for i := 1; i < len(stripes) && stripes[i].groups != nil; i++ {
		stripes[i].free()
		stripes[i].into.Free()
	}
}

func (g *groups) stripeCount(ctx *exec.Context, rows int) int {
	for _, p := range g.parts {
		if _, merges := p.state.(merger); !merges {
			return 1
		}
	}
	if g.serial {
		return 1
	}
	return max(1, min(ctx.Workers, rows/(fewestStripeChunks*ctx.ChunkRows)))
}

func (g *groups) merge(ctx *exec.Context, later *stripe) error {
	if err := later.into.Reserve(later.index.Slots()); err != nil {
		return err
	}
	err := eachChunk(ctx, later.index.Slots(), func(s *vec.Scratch, slots []int32) {
		later.into.Values = append(later.into.Values, g.insert(s, later.index.Keys(s, slots), len(slots))...)
	})
	if err != nil {
		return err
	}
	task := func(ctx *exec.Context, _, i int) error {
		if i == len(g.parts) {
			g.sizes.absorb(&later.sizes, later.into.Values)
			return nil
		}
		s := vec.NewScratch(ctx)
		defer s.Close()
		g.parts[i].state.(merger).merge(s, later.parts[i].state, later.into.Values)
		return s.Err()
	}
	return exec.For(ctx, len(g.parts)+1, task)
}
