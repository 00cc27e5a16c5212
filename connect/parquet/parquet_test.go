package parquet

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/table"
)

func randomTable(w *enginetest.World, size int) *table.Table {
	choices := [][]any{
		{nil, int32(-3), int32(0), int32(7)},
		{nil, math.NaN(), math.Copysign(0, -1), 0.0, 2.5, math.Inf(-1)},
		{nil, "", "a", "b", "\uFFFD", "😀"},
		{nil, int8(1), int8(0)},
	}
	rows := make([]enginetest.Row, size)
	for i := range rows {
		for _, values := range choices {
			rows[i] = append(rows[i], values[w.Rand.IntN(len(values))])
		}
	}
	return w.Table([]string{"I", "D", "S", "B"}, []*dtype.Type{dtype.Int, dtype.Double, dtype.String, dtype.Byte}, rows...)
}

var filters = []string{
	"I > 0", "I < 0", "0 >= I", "I != 7", "I == null", "I > 2.5", "I in 0, null", "I not in 7", "B == 1", "!(I > 0 && B == 0)",
	"D == 0", "D != 2.5", "!(D < 3)", "D >= 0", "D < 0", "D in NaN", "D > I", "(int)D == 2",
	"S == `a`", "S > `a`", "S < `\uFFFD`", "S == ``", "S icase in `A`", "S in `😀`, `b`", "S == null || I == 7",
}

func TestSkippingNeverChangesAResult(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	enginetest.Run(t, 30, func(w *enginetest.World) {
		source := randomTable(w, w.Rand.IntN(60))
		options := WriteOptions{GroupRows: 1 + w.Rand.IntN(4), PageBytes: int64(w.Rand.IntN(20)), DictionaryKeys: w.Rand.IntN(3)}
		if err := Write(w.Ctx, []*table.Table{source}, []string{path}, options); err != nil {
			t.Fatal(err)
		}
		for _, lazy := range []bool{false, true} {
			read := w.Keep(Read(w.Ctx, path, ReadOptions{Lazy: &lazy}))
			for _, text := range filters {
				where := filter.Where{Filters: bind.Filters(text)}
				if diff := w.Read(w.Apply(where, read)).Diff(w.Read(w.Apply(where, source))); diff != "" {
					t.Fatalf("%s: %s", text, diff)
				}
			}
		}
	})
}

func TestPackedValuesReadBack(t *testing.T) {
	for width := 1; width < 32; width++ {
		values := make([]int32, 100+width)
		for i := range values {
			values[i] = int32(uint32(i) * 2654435761 >> (32 - width))
		}
		got, r := make([]int32, len(values)), runs{data: appendPacked(nil, values, width), width: width}
		if !r.read(got[:width]) || !r.read(got[width:]) || !slices.Equal(got, values) {
			t.Errorf("width %d gave %v", width, got)
		}
	}
}

func FuzzRuns(f *testing.F) {
	f.Add([]byte{3, 0x55, 20, 1}, uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, width uint8) {
		values, mask := make([]int32, 100), make([]uint64, 2)
		if (&runs{data: data, width: int(width)}).read(values) && slices.Min(values) < 0 {
			t.Fatal(values)
		}
		read := (&runs{data: data, width: 1}).read(values)
		if read != (&runs{data: data, width: 1}).readBits(mask, len(values)) {
			t.Fatal("the two readers disagree on whether the data suffices")
		}
		for i := 0; read && i < len(values); i++ {
			if (values[i] != 0) != (mask[i/64]>>(i%64)&1 != 0) {
				t.Fatalf("bit %d of %x is not %d", i, mask, values[i])
			}
		}
	})
}

// checkDamage wants a table or a user's error of a file with one byte changed.
func checkDamage(t *testing.T, sound []byte, path string, at int, to byte) {
	damaged := slices.Clone(sound)
	damaged[at%len(sound)] = to
	if err := os.WriteFile(path, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	mem.SetLimit(mem.InUse() + 64<<20)
	defer mem.SetLimit(0)
	ctx := exec.New(nil)
	read, err := Read(ctx, path, ReadOptions{Lazy: new(to%2 == 0)})
	if err == nil {
		defer read.Release()
		if read, err = read.Snapshot(ctx); err == nil {
			read.Release()
		}
	}
	if err != nil && !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrMemory) {
		t.Fatalf("byte %d set to %d: %v", at, to, err)
	}
}

func soundFile(t *testing.T) (contents []byte, path string) {
	w := enginetest.NewWorld(t, 0)
	path = filepath.Join(t.TempDir(), "t.parquet")
	err := Write(w.Ctx, []*table.Table{randomTable(w, 20)}, []string{path}, WriteOptions{Codec: "UNCOMPRESSED"})
	if err == nil {
		contents, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return contents, path
}

var soundFiles = []func(*testing.T) ([]byte, string){soundFile, encodedFile}

func TestDamageAnywhereIsAUsersError(t *testing.T) {
	for _, file := range soundFiles {
		sound, path := file(t)
		for at := range sound {
			checkDamage(t, sound, path, at, []byte{0, 0x7F, 0xFF}[at%3])
		}
	}
}

func FuzzDamage(f *testing.F) {
	f.Add(uint16(30), byte(9))
	f.Fuzz(func(t *testing.T, at uint16, to byte) {
		for _, file := range soundFiles {
			sound, path := file(t)
			checkDamage(t, sound, path, int(at), to)
		}
	})
}
