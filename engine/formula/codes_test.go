package formula

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// agreesRowByRow holds a formula on whole chunks of each source to the same on single rows of plain, where no code, memo or
// bulk kernel applies.
func agreesRowByRow(t *testing.T, text string, chunkRows int, plain table, sources ...table) {
	t.Helper()
	results := func(from table, chunkRows int) (values []string, rows []int) {
		p, err := Compile(text, Env{Columns: from})
		if err != nil {
			t.Fatal(err)
		}
		if values, err = from.evaluate(p, chunkRows); err != nil {
			return []string{err.Error()}, nil
		}
		if p.Type == dtype.Bool {
			rows, _ = from.where([]*Program{p}, chunkRows)
		}
		return values, rows
	}
	want, wantRows := results(plain, 1)
	for _, source := range sources {
		got, gotRows := results(source, chunkRows)
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("%s gives %q at row %d, not %q", text, got[i], i, want[i])
			}
		}
		if !slices.Equal(gotRows, wantRows) {
			t.Errorf("%s passes other rows", text)
		}
	}
}

func TestStringsGiveTheSameInEveryForm(t *testing.T) {
	const rows, long = 200, "aaaaaaaaaaaaaaaa"
	formulas := []string{
		"S.length()", "S.toUpperCase()", "S.toLowerCase() + S", "S.substring(1)", "S.length() < 3 ? S : S.substring(1, 3)", "S.substring(0, 1)",
		"S.substring(2)", "S.repeat(99) + S", "S.length() + i",
		"isNull(S) ? `none` : S.trim()", "`` + S", "S.matches(`a*Z.*`)", "S.split(`Z`)", "S.replace(`a`, `bb`)", "isNull(S) || S == `a`",
	}
	for _, constant := range []string{"", "a", "aZ", "a\x00", long[:8], long[:9], long, long + "Z", "\uFB01", "é"} {
		for _, form := range []string{"S == `%s`", "S != `%s`", "S < `%s`", "S <= `%s`", "S > `%s`", "S >= `%s`", "S.startsWith(`%s`)"} {
			formulas = append(formulas, fmt.Sprintf(form, constant))
		}
	}
	for seed, alphabet := range [][]string{{"a", "Z", "{", "\x00", long[:7], long}, {"a", "Z", "é", "\uFB01", "😀", long[:8]}} {
		r, values := rand.New(rand.NewPCG(1, uint64(seed))), make([]any, rows)
		for i := range values {
			var text strings.Builder
			for range r.IntN(4) + 1 - seed {
				text.WriteString(alphabet[r.IntN(len(alphabet))])
			}
			if r.IntN(10) > 0 {
				values[i] = text.String()
			}
		}
		plain := column(dtype.String, values...)
		list, codes := vec.NewList(), make([]int32, rows)
		if err := list.Encode(codes, vec.Values[string](plain)); err != nil {
			t.Fatal(err)
		}
		growing, frozen := encoded(t, plain), encoded(t, plain)
		frozen.Dict.Freeze()
		list.Freeze()
		for _, text := range formulas {
			agreesRowByRow(t, text, rows/2, table{"S": plain}, table{"S": vec.OfCodes(list, codes)}, table{"S": growing}, table{"S": frozen})
		}
		list.Release()
	}
}

func TestAnEntryThatNoRowHasCannotFail(t *testing.T) {
	all := encoded(t, column(dtype.String, "", "ab", "cd", "ab", "cd", "ab"))
	all.Dict.Freeze()
	source := table{"S": all.Slice(1, all.Len())}
	check(t, "a short entry", source.describe("S.substring(1)", nil, 5), "String b|d|b|d|b")
}

func TestAnEntryThatNoRowHasTakesNoMemory(t *testing.T) {
	all := encoded(t, column(dtype.String, "100000000", "1", "2", "1", "2", "1"))
	all.Dict.Freeze()
	source := table{"S": all.Slice(1, all.Len())}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(t, "a huge entry", source.describe("`x`.repeat(parseInt(S))", nil, 5), "String x|xx|x|xx|x")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1e7 {
		t.Errorf("five short strings took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestPlainFormatsAgreeWithOthers(t *testing.T) {
	for _, args := range []string{"S, I, D", "D, L, F", "B, Y, I", "null, 5, D * 1e300", "Ts, I, D - 2.995"} {
		// A width of one changes nothing, but is not plain.
		plain := sample(t).describe("String.format(`%s: %d%% %.2f`, "+args+")", nil, 4)
		check(t, args, plain, sample(t).describe("String.format(`%s: %1d%% %.2f`, "+args+")", nil, 4))
	}
}

func TestNumbersThatRepeatAreSpelledAlike(t *testing.T) {
	const chunkRows = 2048
	r := rand.New(rand.NewPCG(1, 1))
	for _, kinds := range [][2]int{{40, 900}, {900, 1 << 30}} {
		ints, doubles := make([]any, 2*chunkRows), make([]any, 2*chunkRows)
		for i := range ints {
			if n := r.IntN(kinds[i/chunkRows]) - 3; n != 7 {
				ints[i], doubles[i] = int32(n), float64(n)/8
			}
		}
		source := table{"I": column(dtype.Int, ints...), "D": column(dtype.Double, doubles...)}
		for _, text := range []string{
			"`k` + I", "`` + D", "`` + (byte) I", "Integer.toString(I)", "String.format(`%.1f`, D)", "`ab`.substring(I > 800 ? 3 : 1)",
			"isNull(I) ? 0 : I * 2", "!isNull(D) ? D : null", "replaceIfNull(D, 1.5)", "isNull(I + 1) ? I : 3",
		} {
			agreesRowByRow(t, text, chunkRows, source, source)
		}
	}
}
