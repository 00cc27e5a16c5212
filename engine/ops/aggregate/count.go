package aggregate

import (
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/kernel"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/paged"
	"deephavengo/engine/vec"
)

func (t *tally) read(s *vec.Scratch, slots []int32) vec.Vector {
	counts := vec.Of(dtype.Long, t.at(s, slots))
	counts.NoNulls = true
	return counts
}

func planCount(g *groups, _ Aggregation, _ input) (output, error) {
	return output{typ: dtype.Long, read: g.sizes.read}, nil
}

// passes counts the rows that meet a condition.
type passes struct {
	tally
	condition *bind.Condition
	// verdicts remembers which rows passed, if they can leave and the condition might not say the same again.
	verdicts *paged.Map[int8]
}

func planCountWhere(g *groups, a Aggregation, _ input) (output, error) {
	condition, err := bind.Where(g.ctx, g.parent, g.env.Scope, a.Filters)
	if err != nil {
		return output{}, err
	}
	counter := &passes{condition: condition}
	if !condition.Pure && g.retracts() {
		counter.verdicts, g.serial = paged.New[int8](0), true
	}
	p := g.add(counter)
	p.inputs, g.serial, g.foreign = condition.Reads, g.serial || condition.Serial, g.foreign || condition.Foreign
	return output{typ: dtype.Long, from: p, read: counter.read}, nil
}

func (p *passes) fold(s *vec.Scratch, b *batch) {
	slots := vec.Take[int32](s, len(b.slots))
	if mask := p.mask(s, b); s.Err() == nil {
		p.bump(slots[:kernel.Compress(slots, mask, b.slots)], b.sign)
	}
}

func (p *passes) mask(s *vec.Scratch, b *batch) []uint64 {
	if p.verdicts == nil {
		return p.condition.Mask(s, b.rows, b.when())
	}
	verdicts := vec.Take[int8](s, len(b.slots))
	if b.sign > 0 {
		mask := p.condition.Mask(s, b.rows, column.Current)
		kernel.ToBools(verdicts, mask)
		s.Fail(p.verdicts.Add(b.rows, verdicts))
		return mask
	}
	mask := vec.Take[uint64](s, kernel.Words(len(verdicts)))
	p.verdicts.Gather(b.rows, verdicts)
	p.verdicts.Delete(b.rows)
	kernel.FromBools(mask, verdicts)
	return mask
}

func (p *passes) merge(_ *vec.Scratch, later state, into []int32) {
	p.absorb(&later.(*passes).tally, into)
}

func (p *passes) free() {
	p.tally.free()
	p.condition.Release()
	if p.verdicts != nil {
		p.verdicts.Free()
	}
}
