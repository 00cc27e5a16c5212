package block

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

// unfinished is the flag of a block whose append goes on in the next one.
const unfinished = 1

// Unfinished reports whether the rows count only together with those of the next block.
func (b Block) Unfinished() bool { return b[flagsAt]&unfinished != 0 }

// EncodeWhole is Encode for rows that count all or not at all. Their positions start at 0. It is not for a source that
// may be replayed in other batches.
func EncodeWhole(ctx *exec.Context, t *table.Table, each func(Block) error) error {
	t, err := t.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer t.Release()
	next := int64(0)
	return Encode(ctx, t, func(b Block) error {
		b = b.Stamp(next, nil)
		if next = b.End(); next < int64(t.Size()) {
			b[flagsAt] |= unfinished
		}
		return each(b)
	})
}

// Gatherer holds back the blocks of an append until it has them all. Its zero value is ready.
type Gatherer struct{ held []Block }

// Add returns the append that b finishes, or nil. It forgets an append that b does not continue: its writer gave it up.
func (g *Gatherer) Add(b Block) (whole []Block, err error) {
	if len(g.held) > 0 && g.held[len(g.held)-1].End() != b.First() {
		g.held = nil
	}
	if g.held = append(g.held, b); b.Unfinished() {
		return nil, mem.CheckHeap()
	}
	whole, g.held = g.held, nil
	return whole, nil
}
