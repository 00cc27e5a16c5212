package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
)

// Each test holds the AVX2 and the portable path to a model that takes one row at a time.

// lengths fall on and beside the edges of a vector, a mask word and a block.
var lengths = []int{0, 1, 2, 7, 8, 33, 64, 127, 200, blockRows + 77}

func eachCase(t *testing.T, test func(t *testing.T, r *rand.Rand, n int)) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	for _, useAVX2 = range slices.Compact([]bool{useAVX2, false}) {
		for _, n := range lengths {
			t.Run(fmt.Sprintf("avx2=%v/rows=%d", useAVX2, n), func(t *testing.T) {
				test(t, rand.New(rand.NewPCG(1, uint64(n))), n)
			})
		}
	}
}

func edges[T dtype.Number]() []T {
	null := dtype.Null[T]()
	values := []T{null, null + 1, null - 1, 0, 1, 2, 3, 7, 64, 100, T(0) - 1, T(0) - 7}
	if isFloat[T]() {
		for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.1, 1 << 31, -1 << 31, 1 << 63, -1 << 63, 5e-324} {
			values = append(values, T(v))
		}
		values = append(values, -null)
	}
	return values
}

func draw[T dtype.Number](r *rand.Rand, n int) []T {
	values, rare := make([]T, n), edges[T]()
	for i := range values {
		switch {
		case r.IntN(2) == 0:
			values[i] = rare[r.IntN(len(rare))]
		case isFloat[T]():
			values[i] = T(math.Ldexp(r.NormFloat64(), r.IntN(80)-10))
		default:
			values[i] = T(int64(r.Uint64()) >> r.IntN(64))
		}
	}
	return values
}

// pairs returns two vectors, and then a vector on each side of many scalars.
func pairs[T dtype.Number](r *rand.Rand, n int) [][2][]T {
	all := [][2][]T{{draw[T](r, n), draw[T](r, n)}}
	if n > 200 {
		return all
	}
	for _, v := range append(edges[T](), draw[T](r, 10)...) {
		all = append(all, [2][]T{draw[T](r, n), {v}}, [2][]T{{v}, draw[T](r, n)})
	}
	return all
}

func at[T any](values []T, i int) T { return values[min(i, len(values)-1)] }

func model[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func maskOf(n int, holds func(i int) bool) []uint64 {
	mask := make([]uint64, Words(n))
	for i := range n {
		if holds(i) {
			mask[i/64] |= 1 << (i % 64)
		}
	}
	return mask
}

func dirtyMask(n int) []uint64 { return slices.Repeat([]uint64{0xdeadbeefdeadbeef}, Words(n)) }

// guarded returns a result whose spare capacity must be untouched when the test ends.
func guarded[T dtype.Number](t *testing.T, n int) []T {
	room := slices.Repeat([]T{99}, n+16)
	t.Cleanup(func() { expect(t, "past the end", room[n:], slices.Repeat([]T{99}, 16)) })
	return room[:n]
}

func expect[T dtype.Number | uint64](t *testing.T, what any, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%T %v: %d results, want %d", got, what, len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if !(g == w && math.Signbit(float64(g)) == math.Signbit(float64(w)) || math.IsNaN(float64(g)) && math.IsNaN(float64(w))) {
			t.Fatalf("%T %v: element %d is %v, want %v", got, what, i, g, w)
		}
	}
}

func floatModel[T dtype.Number](op Op, x, y T) T {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Mod:
		return T(math.Mod(float64(x), float64(y)))
	case Min:
		return min(x, y)
	}
	return max(x, y)
}

func integerModel[T dtype.Number](op Op, a, b T) T {
	x, y, r, width := big.NewInt(int64(a)), big.NewInt(int64(b)), new(big.Int), uint(8*sizeOf[T]())
	floor := func() *big.Int {
		q := new(big.Rat).SetFrac(x, y)
		return r.Div(q.Num(), q.Denom())
	}
	switch by := uint(y.Int64()) % width; op {
	case And:
		r.And(x, y)
	case Or:
		r.Or(x, y)
	case Xor:
		r.Xor(x, y)
	case Mod:
		r.Rem(x, y)
	case Shl:
		r.Lsh(x, by)
	case Shr:
		r.Rsh(x, by)
	case UShr:
		r.Rsh(r.Mod(x, new(big.Int).Lsh(big.NewInt(1), width)), by)
	case FloorDiv:
		floor()
	case FloorMod:
		r.Sub(x, r.Mul(floor(), y))
	case LowerBin:
		r.Mul(floor(), y)
	default:
		return floatModel(op, a, b)
	}
	return T(r.And(r, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}

func testArith[T dtype.Number](t *testing.T, r *rand.Rand, n int) {
	null, ops, step := dtype.Null[T](), []Op{Add, Sub, Mul, Div, Mod, Min, Max}, floatModel[T]
	if !isFloat[T]() {
		ops, step = append(ops, And, Or, Xor, Shl, Shr, UShr, FloorDiv, FloorMod, LowerBin), integerModel[T]
	}
	for _, p := range pairs[T](r, n) {
		for _, op := range ops {
			nullable, wantOK := r.IntN(3) > 0, true
			want := model(n, func(i int) T {
				x, y := at(p[0], i), at(p[1], i)
				if nullable && (x == null || y == null) {
					return null
				}
				if !isFloat[T]() && y == 0 && slices.Contains([]Op{Div, Mod, FloorDiv, FloorMod, LowerBin}, op) {
					wantOK = false
					return null
				}
				return step(op, x, y)
			})
			got, a := guarded[T](t, n), p[0]
			if len(a) == n && r.IntN(2) == 0 {
				copy(got, a)
				a = got
			}
			if ok := Arith(op, got, a, p[1], nullable); ok != wantOK {
				t.Fatalf("%T operator %d reports %v", got, op, ok)
			}
			expect(t, op, got, want)
		}
	}

	a, got := draw[T](r, n), guarded[T](t, n)
	unary := func(f func(T) T) []T {
		return model(n, func(i int) T {
			if a[i] == null {
				return null
			}
			return f(a[i])
		})
	}
	Neg(got, a, true)
	expect(t, "Neg", got, unary(func(x T) T { return -x }))
	Abs(got, a, true)
	expect(t, "Abs", got, unary(func(x T) T {
		if math.Signbit(float64(x)) {
			return -x
		}
		return x
	}))
}

func testCompare[T dtype.Number](t *testing.T, r *rand.Rand, n int) {
	null := dtype.Null[T]()
	below := func(x, y T) bool {
		return !isNaN(x) && !isNaN(y) && y != null && (x == null || x < y)
	}
	for _, p := range pairs[T](r, n) {
		for cmp := Eq; cmp <= Ge; cmp++ {
			got := dirtyMask(n)
			Compare(cmp, got, p[0], p[1])
			expect(t, cmp, got, maskOf(n, func(i int) bool {
				x, y := at(p[0], i), at(p[1], i)
				return [...]bool{x == y, x != y, below(x, y), below(x, y) || x == y, below(y, x), below(y, x) || x == y}[cmp]
			}))
		}
	}

	a, got := draw[T](r, n), dirtyMask(n)
	for _, set := range [][]T{nil, draw[T](r, 3), edges[T]()} {
		In(got, a, set)
		expect(t, "In", got, maskOf(n, func(i int) bool {
			return slices.Contains(set, a[i]) || isNaN(a[i]) && slices.ContainsFunc(set, isNaN)
		}))
	}
	IsNull(got, a)
	expect(t, "IsNull", got, maskOf(n, func(i int) bool { return a[i] == null }))
	for i := range n {
		clear(a)
		if AnyNull(a) {
			t.Fatal("AnyNull finds a null among zeros")
		}
		if a[i] = null; !AnyNull(a) {
			t.Fatalf("AnyNull misses row %d", i)
		}
	}
}

// selections returns masks from empty to full, each with its rows.
func selections(r *rand.Rand, n int) (masks [][]uint64, rows [][]int) {
	for _, share := range []float64{0, 0.02, 0.5, 1} {
		var chosen []int
		masks = append(masks, maskOf(n, func(i int) bool {
			if r.Float64() >= share {
				return false
			}
			chosen = append(chosen, i)
			return true
		}))
		rows = append(rows, chosen)
	}
	return masks, rows
}

func testSelect[T dtype.Number](t *testing.T, r *rand.Rand, n int) {
	masks, selected := selections(r, n)
	for m, mask := range masks {
		rows, a, b, got := selected[m], draw[T](r, n), draw[T](r, n), guarded[T](t, n)
		blended := func(yes, no []T) []T {
			want := model(n, func(i int) T { return at(no, i) })
			for _, i := range rows {
				want[i] = at(yes, i)
			}
			return want
		}
		for _, p := range [][2][]T{{a, b}, {a, {5}}, {{5}, b}, {{5}, {6}}} {
			Blend(got, mask, p[0], p[1])
			expect(t, "Blend", got, blended(p[0], p[1]))
		}

		want, packed := model(len(rows), func(i int) T { return a[rows[i]] }), guarded[T](t, len(rows))
		expect(t, "Compress", packed[:Compress(packed, mask, a)], want)
		copy(got, a)
		expect(t, "Compress in place", got[:Compress(got, mask, got)], want)
		copy(got, b)
		Expand(got, mask, packed)
		expect(t, "Expand", got, blended(a, b))
	}
}

func testCastPair[D, S dtype.Number](t *testing.T, r *rand.Rand, n int) {
	for _, nullable := range []bool{true, false} {
		src, got := draw[S](r, n), guarded[D](t, n)
		Cast(got, src, nullable)
		expect(t, fmt.Sprintf("from %T", src), got, model(n, func(i int) D {
			switch x := src[i]; {
			case nullable && x == dtype.Null[S]():
				return dtype.Null[D]()
			case !isFloat[S]() || isFloat[D]():
				return D(x)
			case isNaN(x):
				return 0
			}
			whole, _ := big.NewFloat(float64(src[i])).Int64() // saturates
			if sizeOf[D]() < 8 {
				whole = min(max(whole, math.MinInt32), math.MaxInt32)
			}
			return D(whole)
		}))
	}
}

func testType[T dtype.Number](t *testing.T) {
	for name, test := range map[string]func(*testing.T, *rand.Rand, int){
		"arith": testArith[T], "compare": testCompare[T], "select": testSelect[T],
		"to byte": testCastPair[int8, T], "to char": testCastPair[uint16, T], "to short": testCastPair[int16, T],
		"to int": testCastPair[int32, T], "to long": testCastPair[int64, T],
		"to float": testCastPair[float32, T], "to double": testCastPair[float64, T],
	} {
		t.Run(name, func(t *testing.T) { eachCase(t, test) })
	}
}

func TestByte(t *testing.T)   { testType[int8](t) }
func TestChar(t *testing.T)   { testType[uint16](t) }
func TestShort(t *testing.T)  { testType[int16](t) }
func TestInt(t *testing.T)    { testType[int32](t) }
func TestLong(t *testing.T)   { testType[int64](t) }
func TestFloat(t *testing.T)  { testType[float32](t) }
func TestDouble(t *testing.T) { testType[float64](t) }
