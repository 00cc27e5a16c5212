package udf

import (
	"slices"
	"sync"
	"sync/atomic"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/formula/masked"
	"deephavengo/engine/kernel"
	"deephavengo/engine/vec"
)

// Program is a compiled function. Any number of goroutines may call it at once.
type Program struct {
	Type *dtype.Type
	// Surprising means that the function itself may well give another type, as 2 ** n does for a negative n.
	Surprising bool

	parameters  []Parameter
	steps       []func(f *frame)
	initial     []vec.Vector
	maskCount   int
	homes       []int
	bufferCount int
	result      operand
	nulls, left mask
	frames      sync.Pool
	// withoutNulls returns the shorter program that serves if no argument is null.
	withoutNulls func() *Program

	memo atomic.Pointer[memo]
	// rowsWithoutMemo counts towards the next memo, which waits until the rows have paid for it.
	rowsWithoutMemo atomic.Int64
}

// Cost is rough nanoseconds per row.
func (p *Program) Cost() float64 { return 0.1 * float64(len(p.initial)+1) }

// Call computes a chunk, and passes the rows that it cannot do exactly to the function itself. Where that gives another
// type, a program that is to keep its own fails unless the values fit, and any other returns the type that holds both.
func (p *Program) Call(s *vec.Scratch, n int, args []vec.Vector, dst vec.Vector, itself Call, keepType bool) (vec.Vector, error) {
	out, left := p.recall(s, n, args)
	if out.Len() == 0 {
		out, left = p.runInBlocks(s, n, args, dst)
	}
	count := kernel.Count(left)
	if count == 0 {
		return out, nil
	}
	packed := make([]vec.Vector, len(args))
	for i, arg := range args {
		packed[i] = masked.Compress(s, left, arg)
	}
	rest, err := itself(s, count, packed, vec.Vector{})
	if err != nil {
		return out, err
	}
	if out.NoNulls = false; !keepType {
		masked.Blend(out, left, s.Nulls(out.Type, 1), out)
		out = library.Convert(s, out, library.Widen(out.Type, rest.Type))
		out.NoNulls = false
	}
	masked.Expand(out, left, library.Convert(s, rest, out.Type))
	return out, s.Err()
}

const (
	// fewestRowsWithoutNulls repays compiling the shorter program.
	fewestRowsWithoutNulls = 1024
	// A block's buffers hold about cachedValues together, which keeps them in the cache however long the chunk.
	cachedValues, shortestBlock = 48 << 10, 4096
)

// runInBlocks returns writable results, and the rows where they mean nothing.
func (p *Program) runInBlocks(s *vec.Scratch, n int, args []vec.Vector, out vec.Vector) (vec.Vector, []uint64) {
	if out.Len() != n {
		out = s.New(p.Type, n)
	}
	if n >= fewestRowsWithoutNulls && !slices.ContainsFunc(args, func(arg vec.Vector) bool { return !arg.NoNulls }) {
		p = p.withoutNulls()
	}
	blockRows := max(cachedValues/(p.bufferCount+len(args))/shortestBlock, 1) * shortestBlock
	if out.NoNulls = false; n <= blockRows {
		left, noNulls := p.run(s, n, args, out)
		out.NoNulls = noNulls
		return out, left
	}
	noNulls := true
	left, block := masked.New(s, n), make([]vec.Vector, len(args))
	for start := 0; start < n; start += blockRows {
		end, mark := min(n, start+blockRows), s.Mark()
		for i, arg := range args {
			if block[i] = arg; arg.Len() == n {
				block[i] = arg.Slice(start, end)
			}
		}
		blockLeft, blockNoNulls := p.run(s, end-start, block, out.Slice(start, end))
		copy(left[start/64:], blockLeft)
		noNulls = noNulls && blockNoNulls
		if p.Type != dtype.String { // whose bytes lie in the scratch
			s.Rewind(mark)
		}
	}
	out.NoNulls = noNulls
	return out, left
}

func (p *Program) run(s *vec.Scratch, n int, args []vec.Vector, out vec.Vector) (left []uint64, noNulls bool) {
	f, _ := p.frames.Get().(*frame)
	if f == nil {
		f = new(frame)
	}
	words := kernel.Words(n)
	*f = frame{
		s: s, n: n, args: args, values: append(f.values, p.initial...), masks: vec.Take[uint64](s, words*p.maskCount),
		words: words, homes: p.homes, links: f.links, buffers: slices.Grow(f.buffers, p.bufferCount)[:p.bufferCount],
	}
	f.buffers[0] = out
	clear(f.masks[:words*int(firstMask)])
	kernel.MaskAll(f.mask(allRows), n)
	for _, step := range p.steps {
		step(f)
	}
	results := out
	if p.result.kind == boolean {
		kernel.ToBools(vec.Values[int8](out), f.mask(mask(p.result.register)))
	} else {
		results = f.values[p.result.register]
	}
	nulls := f.mask(p.nulls)
	anyNull := p.nulls != noRows && kernel.Count(nulls) > 0
	if anyNull || !vec.SameMemory(results, out) {
		masked.Blend(out, nulls, s.Nulls(p.Type, 1), results)
	}
	left = f.mask(p.left)
	clear(f.values)
	clear(f.buffers)
	*f = frame{values: f.values[:0], buffers: f.buffers[:0], links: f.links}
	p.frames.Put(f)
	return left, results.NoNulls && !anyNull
}

// memo has the results for null and then for each entry of a dictionary.
type memo struct {
	dictionary uint64
	results    vec.Vector
	left       []int8 // nil if no entry is left over
}

// recall looks the results up by code, if the one argument that varies has codes. Else it returns nothing.
func (p *Program) recall(s *vec.Scratch, n int, args []vec.Vector) (out vec.Vector, left []uint64) {
	varies := func(parameter Parameter) bool { return parameter.Constant.Len() == 0 }
	at := slices.IndexFunc(p.parameters, varies)
	if at < 0 || args[at].Dict == nil || args[at].Len() < n || slices.ContainsFunc(p.parameters[at+1:], varies) {
		return out, nil
	}
	dict, m := args[at].Dict, p.memo.Load()
	if m == nil || m.dictionary != dict.ID() || m.results.Len() <= dict.Len() {
		if dict.Len() > vec.InternLimit || p.rowsWithoutMemo.Add(int64(n)) < 2*int64(dict.Len()) {
			return out, nil
		}
		m = p.learn(args, at)
		p.rowsWithoutMemo.Store(0)
		p.memo.Store(m)
	}
	entries := vec.Take[int32](s, n)
	for i, code := range vec.Values[int32](args[at]) {
		entries[i] = max(code+1, 0)
	}
	if m.left != nil {
		left = masked.New(s, n)
		fromBools(left, vec.Gather(s, vec.Of(dtype.Bool, m.left), entries))
	}
	return vec.Gather(s, m.results, entries), left
}

func (p *Program) learn(args []vec.Vector, at int) *memo {
	const batch = 4096
	dict, s := args[at].Dict, vec.NewScratch(nil)
	defer s.Close()
	m := &memo{dictionary: dict.ID(), results: vec.Make(p.Type, dict.Len()+1), left: make([]int8, dict.Len()+1)}
	args = slices.Clone(args)
	for start := 0; start < len(m.left); start += batch {
		codes := vec.Take[int32](s, min(batch, len(m.left)-start))
		if kernel.Iota(codes, int32(start-1)); start == 0 {
			codes[0] = dtype.NullInt
		}
		args[at] = vec.OfCodes(dict, codes)
		results, left := p.runInBlocks(s, len(codes), args, vec.Vector{})
		vec.Copy(m.results.Slice(start, start+len(codes)), results.Clone())
		kernel.ToBools(m.left[start:][:len(codes)], left)
		s.Reset()
	}
	if !slices.Contains(m.left, 1) {
		m.left = nil
	}
	return m
}
