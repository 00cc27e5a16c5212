package eval

import (
	"slices"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

const (
	valueSlotBits = 13
	// fewestValues is the size of the first chunk for which a value memo is worth allocating.
	fewestValues = 2048
	// mostValueBytes bounds the strings of a value memo, which drifting numbers would add to forever.
	mostValueBytes = 1 << 20
	// spellingCost is in nanoseconds per row: less than making any string takes.
	spellingCost = 5
)

// spelledArgument returns the place of the one number that a pure call makes a string of, or -1 for any other node.
func spelledArgument(n *expr.Node) int {
	if n.Op != expr.Apply || n.Type != dtype.String || n.Func.Traits&^expr.CanFail != 0 || n.Func.Cost < spellingCost {
		return -1
	}
	varies := func(arg *expr.Node) bool { return arg.Op != expr.Constant }
	at := slices.IndexFunc(n.Args, varies)
	if at < 0 || !n.Args[at].Type.Kind.Fixed() || slices.ContainsFunc(n.Args[at+1:], varies) {
		return -1
	}
	return at
}

// valueMemo keeps the strings of recent numbers as codes, so that a number that repeats is neither spelled nor
// hashed as text again. It gives up for good once too many are new.
type valueMemo struct {
	slots        *valueSlots
	texts, shown *vec.Dictionary // as in memo
	useless      bool
}

// valueSlots has one place for each number's bits, which the latest number takes.
type valueSlots struct {
	bits  [1 << valueSlotBits]uint64
	codes [1 << valueSlotBits]int32
}

// slotOf multiplies by 2^64 over the golden ratio, which keeps consecutive numbers apart.
func slotOf(bits uint64) uint64 { return bits * 0x9E3779B97F4A7C15 >> (64 - valueSlotBits) }

func (m *valueMemo) run(c expr.Call) vec.Vector {
	if m.useless || m.slots == nil && c.N < fewestValues {
		return c.Run()
	}
	mostFresh := c.N/3 + fewestValues/8
	if m.slots == nil || m.texts.Size() > mostValueBytes {
		*m = valueMemo{slots: new(valueSlots), texts: vec.NewHeapDictionary()}
		m.slots.bits[slotOf(0)] = 1 // so that no empty slot matches
		mostFresh = c.N * 3 / 4
	}
	at := spelledArgument(c.Node)
	bits, codes := bitsOf(c.S, c.Args[at]), vec.Take[int32](c.S, c.N)
	if missed := m.slots.find(c.S, codes, bits); len(missed) > 0 {
		fresh := m.slots.claim(c.S, codes, bits, missed)
		if len(fresh) > mostFresh {
			*m = valueMemo{useless: true}
			return c.Run()
		}
		c.N, c.Dst, c.Args[at] = len(fresh), vec.Vector{}, vec.Gather(c.S, c.Args[at], fresh)
		learned := m.encode(c)
		if c.S.Err() != nil {
			*m = valueMemo{}
			return c.Node.Nothing(c.S)
		}
		for _, row := range missed {
			codes[row] = learned[codes[row]]
		}
		for i, row := range fresh {
			m.slots.codes[slotOf(bits[row])] = learned[i]
		}
	}
	if m.shown == nil || m.shown.Len() < m.texts.Len() {
		m.shown = m.texts.Prefix()
	}
	return vec.OfCodes(m.shown, codes)
}

// encode returns the codes of the call's results.
func (m *valueMemo) encode(c expr.Call) []int32 {
	results, codes := c.Run(), vec.Take[int32](c.S, c.N)
	if results.Len() < c.N {
		results = vec.Repeat(c.S, results, c.N)
	}
	if c.S.Err() == nil {
		c.S.Fail(m.texts.Encode(codes, results.Strings(c.S)))
	}
	return codes
}

// find sets the codes of the numbers that have a slot, and returns the other rows.
func (t *valueSlots) find(s *vec.Scratch, codes []int32, bits []uint64) []int32 {
	missed, count := vec.Take[int32](s, len(bits)), 0
	for row, number := range bits[:len(codes)] {
		slot := slotOf(number)
		codes[row], missed[count] = t.codes[slot], int32(row)
		differing := t.bits[slot] ^ number
		count += int((differing | -differing) >> 63)
	}
	return missed[:count]
}

// claim gives slots to the missed rows' numbers and returns a row of each. The missed rows get its place as their code.
func (t *valueSlots) claim(s *vec.Scratch, codes []int32, bits []uint64, missed []int32) (fresh []int32) {
	fresh = vec.Take[int32](s, len(missed))[:0]
	for _, row := range missed {
		slot := slotOf(bits[row])
		if t.bits[slot] != bits[row] {
			t.bits[slot], t.codes[slot] = bits[row], int32(len(fresh))
			fresh = append(fresh, row)
		}
		codes[row] = t.codes[slot]
	}
	return fresh
}

func bitsOf(s *vec.Scratch, v vec.Vector) []uint64 {
	switch v.Kind().Width() {
	case 1:
		return widened[uint8](s, v)
	case 2:
		return widened[uint16](s, v)
	case 4:
		return widened[uint32](s, v)
	}
	return vec.Values[uint64](v)
}

func widened[T uint8 | uint16 | uint32](s *vec.Scratch, v vec.Vector) []uint64 {
	bits := vec.Take[uint64](s, v.Len())
	for i, value := range vec.Values[T](v) {
		bits[i] = uint64(value)
	}
	return bits
}
