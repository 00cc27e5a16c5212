package keys_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

var keyTypes = []*dtype.Type{
	dtype.Byte, dtype.Char, dtype.Short, dtype.Int, dtype.Int, dtype.Long, dtype.Long, dtype.Float, dtype.Double,
	dtype.String, dtype.String, dtype.String, dtype.BigInteger, dtype.ArrayOf(dtype.String),
}

func valueOf(t *dtype.Type, n int64) any {
	floating := []float64{float64(n), math.NaN(), -math.NaN(), 0, math.Copysign(0, -1), float64(n) / 2}[uint64(n)%6]
	text := strings.Repeat("\x00", int(uint64(n)%23)) + strings.TrimPrefix(fmt.Sprint(n), "0")
	return map[*dtype.Type]any{
		dtype.Byte: int8(n), dtype.Char: uint16(n), dtype.Short: int16(n), dtype.Int: int32(n), dtype.Long: n,
		dtype.Float: float32(floating), dtype.Double: floating, dtype.String: text, dtype.BigInteger: big.NewInt(n),
		dtype.ArrayOf(dtype.String): vec.Of(dtype.String, strings.Split(fmt.Sprint(n), "1")),
	}[t]
}

func spell(key []vec.Vector, row int) string {
	var parts []string
	for _, v := range key {
		value := v.Get(row)
		if elements, isArray := value.(vec.Vector); isArray {
			value = fmt.Sprintf("%q", vec.Values[string](elements))
		}
		parts = append(parts, strings.Replace(fmt.Sprintf("%v,", value), "-0,", "0,", 1))
	}
	return strings.Join(parts, "")
}

type generator struct {
	*rand.Rand
	types                []*dtype.Type
	dicts                []*vec.Dictionary
	centre, span, stride int64
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range []int{0, 1, 1, 1, 1, 2, 2, 2, 3, 5}[g.IntN(10)] {
		g.types = append(g.types, keyTypes[g.IntN(len(keyTypes))])
	}
	g.centre = []int64{0, -5, 1 << 31, math.MaxInt64 - 20, math.MinInt64}[g.IntN(5)]
	g.span, g.stride = 1<<g.IntN(9), []int64{1, 1, 3, 1<<32 + 1}[g.IntN(4)]
	g.dicts = []*vec.Dictionary{vec.NewDictionary(), vec.NewDictionary()}
	return g
}

func (g *generator) key(t *testing.T, n int) (key []vec.Vector) {
	g.centre += g.Int64N(g.span+2) - g.span/3
	for _, typ := range g.types {
		v := vec.Make(typ, n)
		for i := range n {
			if g.IntN(12) > 0 {
				v.Set(i, valueOf(typ, g.centre+g.stride*g.Int64N(g.span)))
			}
		}
		if typ == dtype.String && g.IntN(4) > 0 {
			codes, dict := make([]int32, n), g.dicts[g.IntN(2)]
			must(t, dict.Encode(codes, vec.Values[string](v)))
			v = vec.OfCodes(dict, codes)
		}
		key = append(key, v)
	}
	return key
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAgreesWithAMap(t *testing.T) {
	before := mem.InUse()
	for seed := range uint64(200) {
		g, s := newGenerator(seed), vec.NewScratch(exec.New(nil))
		table, err := keys.New(g.types)
		must(t, err)
		slotOf, keyOf, freed := map[string]int32{}, []string{}, []int32{}
		for range 20 {
			n, insert, resolve := g.IntN(1<<g.IntN(8)), g.IntN(3) > 0, table.Find
			if insert {
				resolve = table.Insert
			}
			key := g.key(t, n)
			for row, slot := range resolve(s, key, n) {
				name := spell(key, row)
				want, known := slotOf[name]
				switch {
				case known:
				case !insert:
					want = keys.Absent
				case len(freed) > 0:
					want, freed = freed[len(freed)-1], freed[:len(freed)-1]
					slotOf[name], keyOf[want] = want, name
				default:
					want, keyOf = int32(len(keyOf)), append(keyOf, name)
					slotOf[name] = want
				}
				if slot != want || slot >= 0 && spell(table.Keys(s, []int32{slot}), 0) != name {
					t.Fatalf("seed %d, %v: key %q has slot %d, not %d, or reads back wrong", seed, g.types, name, slot, want)
				}
			}
			for slot, removing := 0, g.IntN(3) == 0; removing && slot < len(keyOf); slot++ {
				if g.IntN(3) > 0 && !slices.Contains(freed, int32(slot)) {
					table.Remove(int32(slot))
					delete(slotOf, keyOf[slot])
					freed = append(freed, int32(slot))
				}
			}
			if must(t, s.Err()); table.Len() != len(slotOf) || table.Slots() != len(keyOf) {
				t.Fatalf("seed %d: %d keys in %d slots", seed, table.Len(), table.Slots())
			}
		}
		table.Free()
		mem.ReleaseAll(g.dicts)
		s.Close()
	}
	if mem.InUse() != before {
		t.Errorf("leaked %d bytes", mem.InUse()-before)
	}
}

// Short chunks make a few rows enough for all workers to insert, and a small table makes keys stray from their ranges.
func TestAssignAgreesWithInsert(t *testing.T) {
	const n = 700
	for seed := range uint64(100) {
		g, ctx := newGenerator(seed), exec.New(nil)
		ctx.Workers, ctx.ChunkRows, g.span = 2+g.IntN(4), 1+g.IntN(8), 4<<g.IntN(10)
		s, key := vec.NewScratch(ctx), g.key(t, n)
		var columns []column.Column
		for _, v := range key {
			c, err := column.FromVector(ctx, v)
			must(t, err)
			columns = append(columns, c)
		}
		assigned, err := keys.New(g.types)
		must(t, err)
		inserted, err := keys.New(g.types)
		must(t, err)
		assigned.ExpectRows(n * g.IntN(100))
		slots, err := assigned.Assign(ctx, columns, rowset.Run(0, n))
		must(t, err)
		found, err := assigned.Lookup(ctx, columns, rowset.Run(0, n))
		must(t, err)
		if want := inserted.Insert(s, key, n); !slices.Equal(slots.Values, want) || !slices.Equal(found.Values, want) {
			t.Fatalf("seed %d: assigned %v and found %v, want %v", seed, slots.Values, found.Values, want)
		}
		for row, stored := 0, assigned.Keys(s, slots.Values); row < n; row++ {
			if spell(stored, row) != spell(key, row) {
				t.Fatalf("seed %d: the key %s is stored as %s", seed, spell(key, row), spell(stored, row))
			}
		}
		for slot := range int32(assigned.Slots() / 2) {
			assigned.Remove(2 * slot)
			inserted.Remove(2 * slot)
		}
		if !slices.Equal(assigned.Find(s, key, n), inserted.Find(s, key, n)) {
			t.Fatalf("seed %d: the tables differ after removals", seed)
		}
		slots.Free()
		found.Free()
		assigned.Free()
		inserted.Free()
		mem.ReleaseAll(columns)
		mem.ReleaseAll(g.dicts)
		s.Close()
	}
}

// With this many keys the table leaves the cache, and is searched another way.
func TestAssignNumbersByFirstAppearance(t *testing.T) {
	const n = 600_000
	random, ids, ctx := rand.New(rand.NewPCG(1, 1)), make([]int64, n), exec.New(nil)
	ctx.Workers, ctx.ChunkRows = 3, 1000
	for i := range ids {
		ids[i] = random.Int64N(n/2) * 1_000_003
	}
	columns := []column.Column{column.Wrap(vec.Of(dtype.Long, ids), nil)}
	table, err := keys.For(columns)
	must(t, err)
	defer table.Free()
	slots, err := table.Assign(ctx, columns, rowset.Run(0, n))
	must(t, err)
	defer slots.Free()
	want := map[int64]int32{}
	for i, id := range ids {
		if _, known := want[id]; !known {
			want[id] = int32(len(want))
		}
		if slots.Values[i] != want[id] {
			t.Fatalf("row %d has slot %d, not %d", i, slots.Values[i], want[id])
		}
	}
}
