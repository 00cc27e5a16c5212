package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
)

func TestMaskLogic(t *testing.T) {
	eachCase(t, func(t *testing.T, r *rand.Rand, n int) {
		x, y := model(n, func(int) int8 { return int8(r.IntN(2)) }), draw[int8](r, n)
		a, b, got := dirtyMask(n), dirtyMask(n), dirtyMask(n)
		FromBools(a, x)
		FromBools(b, y)
		MaskAnd(got, a, b)
		expect(t, "and", got, maskOf(n, func(i int) bool { return x[i] == 1 && y[i] == 1 }))
		MaskOr(got, a, b)
		expect(t, "or", got, maskOf(n, func(i int) bool { return x[i] == 1 || y[i] == 1 }))
		MaskAndNot(got, a, b)
		expect(t, "and not", got, maskOf(n, func(i int) bool { return x[i] == 1 && y[i] != 1 }))
		MaskNot(got, a, n)
		expect(t, "not", got, maskOf(n, func(i int) bool { return x[i] == 0 }))
		if MaskAll(got, n); Count(got) != n {
			t.Fatalf("a full mask counts %d", Count(got))
		}
		ToBools(y, a)
		expect(t, "ToBools", y, x)
	})
}

func testIndices[T int32 | int64](t *testing.T, r *rand.Rand, n int) {
	base := T(1)<<(8*sizeOf[T]()-2) - 100
	masks, selected := selections(r, n)
	for m, rows := range selected {
		want := model(len(rows), func(i int) T { return base + T(rows[i]) })
		for _, got := range [][]T{guarded[T](t, len(rows)), guarded[T](t, n)} {
			expect(t, "Indices", got[:Indices(got, masks[m], base)], want)
		}
	}
	got := guarded[T](t, n)
	Iota(got, base)
	expect(t, "Iota", got, model(n, func(i int) T { return base + T(i) }))
}

func TestIndices(t *testing.T) {
	eachCase(t, testIndices[int32])
	eachCase(t, testIndices[int64])
}

func testBlendNulls[T dtype.Number](t *testing.T, r *rand.Rand, n int) {
	draw := func(size int) []T {
		share := r.IntN(3)
		return model(size, func(int) T {
			if r.IntN(8) < share {
				return dtype.Null[T]()
			}
			return T(r.IntN(100))
		})
	}
	sizes := []int{1, max(n, 1)}
	tested, yes, no := draw(sizes[r.IntN(2)]), draw(sizes[r.IntN(2)]), draw(sizes[r.IntN(2)])
	want, got := model(n, func(i int) T {
		if tested[i%len(tested)] == dtype.Null[T]() {
			return yes[i%len(yes)]
		}
		return no[i%len(no)]
	}), guarded[T](t, n)
	if anyNull := BlendNulls(got, tested, yes, no); anyNull != slices.Contains(want, dtype.Null[T]()) {
		t.Errorf("BlendNulls reports %v", anyNull)
	}
	expect(t, "BlendNulls", got, want)
}

func TestBlendNulls(t *testing.T) {
	eachCase(t, testBlendNulls[int8])
	eachCase(t, testBlendNulls[int32])
	eachCase(t, testBlendNulls[int64])
	eachCase(t, testBlendNulls[float32])
	eachCase(t, testBlendNulls[float64])
}

func TestLookup(t *testing.T) {
	eachCase(t, func(t *testing.T, r *rand.Rand, n int) {
		for _, size := range []int{0, 1, 31, 127, 128, 511, 512, 1000, 1023, 1024, 1500, 2047, 2048, 70000} {
			table := model(size, func(int) int8 { return int8(r.IntN(2)) })
			codes := model(n, func(int) int32 {
				if size == 0 || r.IntN(10) == 0 {
					return math.MinInt32
				}
				return int32(r.IntN(size))
			})
			unused := int32(size / 2)
			for _, nullPasses := range []bool{true, false} {
				got := dirtyMask(n)
				if !Lookup(got, codes, table, nullPasses) {
					t.Fatalf("size %d: an unknown code is reported", size)
				}
				expect(t, size, got, maskOf(n, func(i int) bool {
					return codes[i] < 0 && nullPasses || codes[i] >= 0 && table[codes[i]] == 1
				}))
				if size > 0 { // an unknown entry that no row uses must not matter
					table[unused] = Unknown
					for i := slices.Index(codes, unused); i >= 0; i = slices.Index(codes, unused) {
						codes[i] = math.MinInt32
					}
				}
			}
			for _, code := range []int32{unused, int32(size), 1 << 17, math.MaxInt32} {
				if spoiled := slices.Clone(codes); n > 0 {
					if spoiled[r.IntN(n)] = code; Lookup(dirtyMask(n), spoiled, table, true) {
						t.Fatalf("size %d: unknown code %d is missed", size, code)
					}
				}
			}
		}
	})
}

func TestShortOperandPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Fatal("Arith read past its operand")
		}
	}()
	values := make([]int64, 64)
	Arith(Add, values, values, values[:63], false)
}

func TestMaskKeep(t *testing.T) {
	eachCase(t, func(t *testing.T, r *rand.Rand, n int) {
		mask, kept, want := make([]uint64, Words(n)), make([]uint64, Words(n)), make([]uint64, Words(n))
		share, count := r.IntN(9), 0
		for row := range n {
			if r.IntN(8) < share {
				passes := r.Uint64N(2)
				mask[row/64] |= 1 << (row % 64)
				want[row/64] |= passes << (row % 64)
				kept[count/64] |= passes << (count % 64)
				count++
			}
		}
		if MaskKeep(mask, kept[:Words(count)]); !slices.Equal(mask, want) {
			t.Fatalf("got %x, want %x", mask, want)
		}
	})
}
