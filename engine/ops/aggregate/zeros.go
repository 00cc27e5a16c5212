package aggregate

import (
	"math"

	"deephavengo/engine/column"
	"deephavengo/engine/vec"
)

// zeroSigns remembers which zero a group's first row had in a floating key, since the key table holds both as 0.0.
type zeroSigns struct {
	// perSlot has 1 or -1, and 0 for a group whose key is no zero.
	perSlot[int8]
	key column.Column
}

func (z *zeroSigns) fold(s *vec.Scratch, b *batch) {
	for i, x := range widen[float64](s, b.read(s, z.key)) {
		if x == 0 && z.Values[b.slots[i]] == 0 {
			z.Values[b.slots[i]] = int8(math.Copysign(1, x))
		}
	}
}

func (z *zeroSigns) merge(_ *vec.Scratch, later state, into []int32) {
	for i, sign := range later.(*zeroSigns).Values {
		if z.Values[into[i]] == 0 {
			z.Values[into[i]] = sign
		}
	}
}

func (g *groups) planZeroSigns() {
	g.zeros = make([]*zeroSigns, len(g.keyColumns))
	for i, key := range g.keyColumns {
		if key.Type().IsFloating() {
			g.zeros[i] = &zeroSigns{key: key}
			g.add(g.zeros[i])
		}
	}
}

// keysOf returns the keys of groups that are in the key table, as their first rows had them.
func (g *groups) keysOf(s *vec.Scratch, slots []int32) []vec.Vector {
	key := g.index.Keys(s, slots)
	for j, signs := range g.zeros {
		if signs == nil {
			continue
		}
		values := widen[float64](s, key[j])
		for i, slot := range slots {
			if signs.Values[slot] < 0 {
				values[i] = math.Copysign(0, -1)
			}
		}
		key[j] = narrow(s, key[j].Type, values)
	}
	return key
}
