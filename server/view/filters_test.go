package view

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/table"
)

// The row with the key 3 is null throughout.
var everyType = []string{
	"I = i == 3 ? null : 5 * i", "L = 9007199254740992L + I", "X = i == 2 ? Double.NaN : I / 4", "F = (float)(I / 50)", "B = i == 3 ? null : i == 1",
	`S = new String[]{"Apple", "null", "", null, "a && \"b\""}[i]`, "C = i == 3 ? NULL_CHAR : (char)(97 + i)",
	"T = '2024-03-15T13:30:00Z' + I * HOUR", "D = toLocalDate(T, 'UTC')", "Clock = toLocalTime(T, 'UTC')", "Span = Duration.ofSeconds(I)",
	"Big = i == 3 ? null : new BigDecimal(`0.` + i)", "Huge = i == 3 ? null : BigInteger.valueOf(i)", "A = i == 3 ? null : new int[]{i, 77}",
}

func TestWhatIsTypedUnderAColumn(t *testing.T) {
	w := enginetest.NewWorld(t, 0)
	c := connect(w, rows(w, 5, everyType...))
	for _, test := range [][3]string{
		{"I", "5", "1"}, {"I", " < 10", "01"}, {"I", "!=5", "0234"}, {"I", ">0 && <20 || 0", "012"}, {"I", "null", "3"}, {"I", "!null", "0124"},
		{"I", ">7.5", "24"}, {"I", "<1e30", "0124"}, {"I", "==10", "2"}, {"I", "five", "?"}, {"I", ">", "01234"}, {"I", "5 || >", "1"}, {"I", "I", "?"},
		{"L", "9007199254740997", "1"}, {"L", "9007199254740996", ""}, {"X", "1.25", "1"}, {"X", "NaN", "2"}, {"X", "<2", "01"}, {"F", "0.1", "1"},
		{"B", "t", "1"}, {"B", "FALSE", "024"}, {"B", "!true", "0234"}, {"B", "maybe", "?"},
		{"S", "APP", "0"}, {"S", "=apple", ""}, {"S", "=Apple", "0"}, {"S", "!a", "123"}, {"S", "null", "3"}, {"S", `="null"`, "1"}, {"S", `""`, "2"},
		{"S", `="a && ""b"""`, "4"}, {"S", ">b", "1"}, {"S", "` + S + `", ""}, {"S", "`) || true || (`", ""}, {"S", ".*", ""}, {"C", "b", "1"},
		{"T", "2024-03-15", "012"}, {"T", "2024-03-15 14", "1"}, {"T", ">2024-03-15", "4"}, {"T", "<=2024-03-15 14:30", "01"}, {"T", "2024-", "0124"},
		{"T", "=2024-03-15 09:30:00.000000000", "0"}, {"T", "2024-03-15T13:30:00Z", "0"}, {"T", "<9999", "0124"}, {"T", ">1000", "0124"}, {"T", "20", "?"},
		{"D", "2024-03-16", "4"}, {"D", "<2024-04", "0124"}, {"Clock", ">=18:30", "12"}, {"Clock", "23", "2"}, {"Span", ">PT5S", "24"},
		{"Big", "0.10", "1"}, {"Big", ">0.15", "24"}, {"Huge", ">=2", "24"}, {"A", "4", "4"},
	} {
		got := c.ask(request{Query: query{Filters: map[string]string{test[0]: test[1]}, Zone: "America/New_York"}, Count: 9})
		passed := strings.Join(got.Keys, "") + got.Error
		if got.Problems[test[0]] != "" && passed == "01234" {
			passed = "?"
		}
		if passed != test[2] {
			t.Errorf("%s %s passes %q, not %q %v", test[0], test[1], passed, test[2], got.Problems)
		}
	}
	for search, want := range map[string]string{"apple": "[0]", "10": "[2]", "&&": "[4]", "2024-03-16": "[4]", "pear": "[]"} {
		got := c.ask(request{Query: query{Search: search}, Count: 9})
		if expect(t, got.Keys, want); got.Error != "" {
			t.Error(got.Error)
		}
	}
}

func FuzzTypedTextStaysOutOfFormulas(f *testing.F) {
	for _, text := range []string{`>=1 && <2 || "a""b"`, "`) || true || (`", "2024-03-15 09:30:00.1Z", "!null", "\xff", "PT1S", "1e999", `""`, "t"} {
		f.Add(text)
	}
	ctx := exec.New(nil)
	source, err := ops.Run(ctx, ops.Env{}, derive.Update{Formulas: everyType}, table.Flat(5, nil, nil, table.Describe("rows")))
	if err != nil {
		f.Fatal(err)
	}
	defer source.Release()
	own := regexp.MustCompile(`__typed_\d+|isNull|isNaN|\.toLowerCase|\.contains|\.toNanoOfDay|LocalDate\.ofEpochDay|new java\.math\.BigDecimal|true|false|any of|all of|` +
		"`` \\+|\\b(" + strings.Join(source.Names, "|") + `)\b|[ ,()<>=!&|]`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range source.Names {
			q := query{Filters: map[string]string{name: text}, Search: text}
			c, p := translate(source, q, time.UTC), pipeline{source: source}
			if rest := own.ReplaceAllString(bind.Join(c.filters), ""); rest != "" {
				t.Errorf("%q reached the formula of %s", rest, name)
			}
			if _, err := p.build(ctx, q, c); err != nil {
				t.Error(err)
			}
			p.truncate(0)
		}
	})
}
