package csv

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/preview"
	"deephavengo/engine/table"
)

// spell gives each column as `name type [cells]`, and then the warnings; or the error.
func spell(ctx *exec.Context, text string, options Options) (string, error) {
	t, warnings, err := Parse(ctx, text, options, new(table.Plan))
	if err != nil {
		return err.Error(), err
	}
	defer t.Release()
	_, columns, err := preview.Ends(ctx, t, nil, t.Size(), 0)
	var parts []string
	for _, c := range columns {
		parts = append(parts, fmt.Sprintf("%s %s %v", c.Name, library.TypeName(c.Type), c.Cells))
	}
	return strings.Join(append(parts, warnings...), "; "), err
}

var cases = []struct {
	text    string
	options Options
	want    string
}{
	{text: "A,B\r\n 1 ,\"x\r\ny\"\r\n\r\n,,\r\n2,\r\n", want: "A int [1 2]; B String [x\r\ny <nil>]"},
	{text: "A,B\r1,xy\r2,5\" pipe", want: `A int [1 2]; B String [xy 5" pipe]`},
	{text: "A,B,\n1,2,\n", want: "A int [1]; B int [2]"},
	{text: "A,B\n1,2,\n3,4,\n", want: "A int [1 3]; B int [2 4]"},
	{text: "sep=|\nA|B\n1|2\n", want: "A int [1]; B int [2]"},
	{text: "A\n1\n\n3\n\n\n", want: "A int [1 <nil> 3]"},
	{text: "\"A\"\n\"1\"\n\"2\"\n", want: "A int [1 2]"},
	{text: "A,B,C\n007,99999999999999999999,-2147483648\n", want: "A String [007]; B BigInteger [99999999999999999999]; C long [-2147483648]"},
	{text: "A,B\nNA,NA\n1,NO\n", want: "A int [<nil> 1]; B String [NA NO]"},
	{text: "A;B\n1.234,5;1.200\n(2,5);35\n", want: "A double [1234.5 -2.5]; B int [1200 35]"},
	{text: "A,B\n\"1,234.5\",\"1,200\"\n−1,7-\n", want: "A double [1234.5 -1.0]; B int [1200 -7]"},
	{text: "A;B\n1,200;x1\n", want: `line 2: "1,200" in column "A" could be 1200 or 1.2; pass decimal=`},
	{text: "A;B\n1,200;x1\n", options: Options{Decimal: ","}, want: "A double [1.2]"},
	{text: "A\n03/04/2024\n13/04/2024\n", want: "A LocalDate [2024-04-03 2024-04-13]"},
	{text: "A,B\n03/04/2024,4/13/2024\n", want: "A LocalDate [2024-03-04]; B LocalDate [2024-04-13]"},
	{text: "A\n01/01/2024\n03/04/2024\n", want: `line 3: "03/04/2024" in column "A" could be 2024-03-04 or 2024-04-03; pass day_first=`},
	{text: "A\n03/04/2024\n", options: Options{DayFirst: new(true)}, want: "A LocalDate [2024-04-03]"},
	{text: "A\n3.4.2024\n3 Apr 2024\n2024/04/03\n", want: "A LocalDate [2024-04-03 2024-04-03 2024-04-03]"},
	{text: "A\n2024-07-01 09:30\n", want: `A String [2024-07-01 09:30]; line 2: column "A" is read as text`},
	{text: "A\n7/13/2024 9:30 PM\n", options: Options{TimeZone: "America/New_York"}, want: "A Instant [2024-07-14T01:30:00Z]"},
	{text: "A,B\n1,x\n2,y\nTotal,z\n", want: `B char [x y z]; line 4: column "A" is read as text, because "Total" is not a number`},
	{text: "A,B\n$,x\n1.5,y\n2.5,z\n", want: `line 2: column "A" is read as text, because "$"`},
	{text: "Report\nFrom:;me\n\nAA;BB;CC;DD\n1;2;3;4\n5;6;7;8\n", want: "DD int [4 8]; line 1: it looks like a title, so line 4"},
	{text: "A,B\n1,2,3,4\n5,6,7,8\n", want: "line 2: it has 4 cells where 2 are expected"},
	{text: "A,B\n1,2\n3\n", want: "line 3: it has 1 of the 2 cells; pass allow_missing_columns"},
	{text: "A,B\n1,2,3\n4\n", options: Options{AllowMissingColumns: true, IgnoreExcessColumns: true}, want: "A int [1 4]; B int [2 <nil>]"},
	{text: "A,B\n1,\"2\n3,4\n", want: "line 2: a quote is never closed"},
	{text: "A,B\n\"x\ny\",1\n\n2,3\n4,5\n\"", options: Options{SkipRows: 1, NumRows: new(1)}, want: "A int [2]; B int [3]"},
	{text: "1,x\n", options: Options{Headless: true, Names: []string{"A", "B"}, Types: []*dtype.Type{dtype.Float, dtype.Int}}, want: `line 1: column "B" holds "x"`},
	{text: strings.Repeat("a,", MostColumns) + "a\n", want: "the limit is 100000"},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range cases {
		for _, chunkRows := range []int{1, 4096} {
			if got, _ := spell(exec.New(nil).WithChunkRows(chunkRows), c.text, c.options); !strings.Contains(got, c.want) {
				t.Errorf("%.80q gave %.200q, want %q", c.text, got, c.want)
			}
		}
	}
}

func TestLateCellsAndQuotesAcrossStretches(t *testing.T) {
	const rows = 30_000
	long := strings.Repeat("a,\n", stretchBytes)
	text := "A,B\n" + strings.Repeat("1,\"some lines\n2,x\n3,y\n4, that look like rows\"\n", rows) + `0.5,"` + long + "\"\n7,z\n"
	w := enginetest.NewWorld(t, 0)
	w.Ctx = exec.New(nil)
	read, _, err := Parse(w.Ctx, text, Options{}, new(table.Plan))
	got := w.Read(w.Keep(read, err)).Rows
	if len(got) != rows+2 || got[0][0] != 1.0 || got[rows][1] != long || got[rows+1][1] != "z" {
		t.Errorf("got %d rows that end with %v", len(got), got[len(got)-1])
	}
}

func TestWriteThenReadGivesTheSameTable(t *testing.T) {
	texts := []any{nil, nil, "", " a", "1", "007", "NA", "true", "x", "a;b", "a,b", `"`, "a\nb", "\r", "=1", "'=1", "'", "-", "03/04/2024", "1,5", "é"}
	path := filepath.Join(t.TempDir(), "t.csv")
	enginetest.Run(t, 400, func(w *enginetest.World) {
		width, rows := 1+w.Rand.IntN(3), make([]enginetest.Row, w.Rand.IntN(4))
		for i := range rows {
			for range width {
				rows[i] = append(rows[i], texts[w.Rand.IntN(len(texts))])
			}
		}
		source := w.Table([]string{"A", "B", "C"}[:width], []*dtype.Type{dtype.String, dtype.String, dtype.String}[:width], rows...)
		if err := Write(w.Ctx, source, path, WriteOptions{}); err != nil {
			t.Fatal(err)
		}
		read, _, err := Read(w.Ctx, path, Options{})
		if err != nil {
			t.Fatalf("%q: %v", rows, err)
		}
		if diff := w.Read(w.Keep(read, nil)).Diff(w.Read(source)); diff != "" {
			t.Fatalf("%q: %s", rows, diff)
		}
	})
}

// FuzzParse wants an answer or a user's error, and the same one however the rows are cut up.
func FuzzParse(f *testing.F) {
	for _, c := range cases[:len(cases)-1] {
		f.Add(c.text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		options := Options{Headless: flags&1 != 0, AllowMissingColumns: flags&2 != 0, IgnoreExcessColumns: flags&4 != 0, KeepSpaces: flags&8 != 0, SkipRows: int(flags >> 6)}
		whole, err := spell(exec.New(nil), text, options)
		if err != nil && !errors.Is(err, fault.ErrInput) {
			t.Fatal(err)
		}
		byRow, rowErr := spell(exec.New(nil).WithChunkRows(1), text, options)
		whole, _, _ = strings.Cut(whole, "; line")
		if (err == nil) != (rowErr == nil) || err == nil && !strings.HasPrefix(byRow, whole) {
			t.Fatalf("%q, but row by row %q", whole, byRow)
		}
	})
}
