package formula

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"deephavengo/engine/fault"
)

func cases(tb testing.TB, file string) map[string]string {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		tb.Fatal(err)
	}
	all := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		text, want, _ := strings.Cut(line, " => ")
		all[text] = want
	}
	return all
}

func check(t *testing.T, text, got, want string) {
	t.Helper()
	if got != want && (!strings.HasPrefix(want, "error ") || !strings.HasPrefix(got, want)) {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func TestExpressions(t *testing.T) {
	for text, want := range cases(t, "expressions.txt") {
		for _, chunkRows := range []int{1, 3, 4} {
			check(t, text, sample(t).describe(text, nil, chunkRows), want)
		}
	}
}

func TestFilters(t *testing.T) {
	for text, want := range cases(t, "filters.txt") {
		for _, chunkRows := range []int{1, 4} {
			programs, err := CompileFilter(text, Env{Columns: sample(t)})
			var rows []int
			if err == nil {
				rows, err = sample(t).where(programs, chunkRows)
			}
			got := fmt.Sprint(rows)
			if err != nil {
				got = "error " + err.Error()
			}
			check(t, text, got, want)
		}
	}
}

func TestErrorsShowTheirPlace(t *testing.T) {
	_, err := Compile("`é` + Tz", Env{Columns: sample(t)})
	if !errors.Is(err, fault.ErrInput) || !strings.HasSuffix(err.Error(), "\n    `é` + Tz\n          ^") {
		t.Errorf("got %v", err)
	}
	check(t, "at run time", sample(t).describe("1 + I % L", nil, 4), "error division of an integer by zero\n    1 + I % L\n          ^")
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{" X= A == 1": "X:A == 1", "X": "X:X", "X == 1": "error expected =", "1 + X": "error expected a column"} {
		name, expression, err := Split(text)
		got := name + ":" + expression
		if err != nil {
			got = "error " + err.Error()
		}
		check(t, text, got, want)
	}
}

// FuzzCompile checks that no formula panics, and that every refusal is a user's error.
func FuzzCompile(f *testing.F) {
	for _, file := range []string{"expressions.txt", "filters.txt"} {
		for text := range cases(f, file) {
			f.Add(text)
		}
	}
	columns, hugeArray := sample(f), regexp.MustCompile(`new\s[^\]]*\[[^\]]*\d{7}`)
	f.Fuzz(func(t *testing.T, text string) {
		if hugeArray.MatchString(text) {
			t.Skip("printing the result would outlast the fuzzer's patience")
		}
		p, err := Compile(text, Env{Columns: columns})
		if err == nil {
			_, err = columns.evaluate(p, 3)
		}
		programs, filterErr := CompileFilter(text, Env{Columns: columns})
		if filterErr == nil {
			_, filterErr = columns.where(programs, 3)
		}
		for _, err := range []error{err, filterErr} {
			if err != nil && !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrMemory) {
				t.Fatal(err)
			}
		}
	})
}
