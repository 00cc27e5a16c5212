package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// pairList collects the pairs that some rows are in, going by the buckets as they stand. After an error it does nothing.
type pairList struct {
	*crossJoin
	ctx           *exec.Context
	lefts, rights mem.Array[int64]
	err           error
}

// pair adds key to own once for each row of the other side's bucket or, if that is empty and keep is set, for none.
func (p *pairList) pair(own, other *mem.Array[int64], key int64, bucket grouped.Bucket, keep bool) {
	n := bucket.Len()
	if p.err != nil || n == 0 && !keep {
		return
	}
	if p.err = own.Grow(len(own.Values)+max(n, 1), key); p.err == nil {
		p.err = other.Reserve(max(n, 1))
	}
	switch {
	case p.err != nil:
	case n == 0:
		other.Values = append(other.Values, rowset.NoKey)
	default:
		if other.Values = bucket.AppendAll(other.Values); n > p.ctx.ChunkRows {
			p.err = p.ctx.Err()
		}
	}
}

func (p *pairList) each(rows rowset.Keys, visit func(s *vec.Scratch, rows rowset.Keys)) {
	if p.err == nil {
		p.err = scan.Serial(p.ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
			visit(s, c.Keys)
			return p.err
		})
	}
}

func (p *pairList) addLeft(rows rowset.Keys, when column.When) {
	p.each(rows, func(s *vec.Scratch, rows rowset.Keys) {
		for i, slot := range p.leftSlots(s, rows, when) {
			p.pair(&p.lefts, &p.rights, rows.At(i), p.rightRows.Bucket(slot), p.keepLeft)
		}
	})
}

func (p *pairList) addRight(rows rowset.Keys, when column.When) {
	p.each(rows, func(s *vec.Scratch, rows rowset.Keys) {
		for i, slot := range p.rightRows.Find(s, rows, when) {
			p.pair(&p.rights, &p.lefts, rows.At(i), p.leftRows.Bucket(slot), p.keepRight)
		}
	})
}

// addArrivals lists a pair of two new rows only once.
func (p *pairList) addArrivals(left, right rowset.Keys) {
	p.addRight(right, column.Current)
	kept := 0
	for i, key := range p.lefts.Values {
		if !left.Contains(key) {
			p.lefts.Values[kept], p.rights.Values[kept] = key, p.rights.Values[i]
			kept++
		}
	}
	p.lefts.Values, p.rights.Values = p.lefts.Values[:kept], p.rights.Values[:kept]
	p.addLeft(left, column.Current)
}

// outerSide is one side of an outer join, whose rows stand alone in the slots where the other side has none.
type outerSide struct {
	rows, others *grouped.Rows
	own, other   *mem.Array[int64]
	// matched has the touched slots in which the other side had rows before the cycle.
	matched []int32
}

func (p *pairList) addAlone(side outerSide, slot int32) {
	if bucket := side.rows.Bucket(slot); side.others.Bucket(slot).Len() == 0 {
		p.pair(side.other, side.own, rowset.NoKey, bucket, false)
	}
}

// addUnmatched lists the lone rows of the slots in which the other side is about to get its first row.
func (p *pairList) addUnmatched() []outerSide {
	var sides []outerSide
	if p.keepLeft && p.leftRows != nil {
		sides = append(sides, outerSide{rows: p.leftRows, others: p.rightRows, own: &p.lefts, other: &p.rights})
	}
	if p.keepRight {
		sides = append(sides, outerSide{rows: p.rightRows, others: p.leftRows, own: &p.rights, other: &p.lefts})
	}
	for i, side := range sides {
		for _, slot := range side.others.Touched {
			if p.addAlone(side, slot); side.others.Bucket(slot).Len() > 0 {
				sides[i].matched = append(sides[i].matched, slot)
			}
		}
	}
	return sides
}

// restoreUnmatched lists the lone rows of the slots in which the other side has lost its last row.
func (p *pairList) restoreUnmatched(sides []outerSide) {
	for _, side := range sides {
		for _, slot := range side.matched {
			p.addAlone(side, slot)
		}
	}
}
