package column

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/kernel"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// compress fills b with a packed column's values straight from the bits of a filtered set, without listing the keys.
// It reports false, and does nothing, for any other column or set.
func compress(ctx *exec.Context, b *Builder, c Column, rows rowset.Sequence) (bool, error) {
	p, isPacked := c.(*Packed)
	base, words, isMask := rowset.Bits(rows)
	if !isPacked || !isMask || p.rows != nil || !p.values.Kind().Fixed() || base < p.first {
		return false, nil
	}
	source := p.values.Slice(int(base-p.first), min(int(base-p.first)+64*len(words), p.values.Len()))
	span, set := rowset.Run(base, source.Len()), rows.(rowset.Set)
	ctx = scan.Widened(ctx.WithChunkRows(64*kernel.Words(ctx.ChunkRows)), span.Len())
	return true, scan.Parallel(ctx, span, func(s *vec.Scratch, c scan.Chunk) error {
		lo, hi := set.Rank(base+int64(c.Start)), set.Rank(base+int64(c.End()))
		var out vec.Vector
		if source.Dict == nil {
			out = b.Window(lo, hi)
		} else {
			out = s.Like(source, hi-lo)
		}
		switch mask, values := words[c.Start/64:], source.Slice(c.Start, c.End()); source.Kind().Width() {
		case 1:
			kernel.Compress(vec.Values[int8](out), mask, vec.Values[int8](values))
		case 2:
			kernel.Compress(vec.Values[int16](out), mask, vec.Values[int16](values))
		case 4:
			kernel.Compress(vec.Values[int32](out), mask, vec.Values[int32](values))
		default:
			kernel.Compress(vec.Values[int64](out), mask, vec.Values[int64](values))
		}
		out.NoNulls = source.NoNulls
		b.Write(s, c.Worker, lo, out)
		return nil
	})
}
