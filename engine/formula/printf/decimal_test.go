package printf

import (
	"math"
	"testing"
)

func TestDecimalPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"#,##0.00": "-1,234.50", "#": "-1234", "0.#%": "-123450%", "$#;($#)": "($1234)", "'#'0 'o''clock' '%'": "-#1234 o'clock %",
		"0.0E0": "", "": "", "0#": "", "#,": "", "0.0.0": "", "'0": "",
	} {
		got := ""
		if p, err := ParseDecimalPattern(pattern); err == nil {
			got = string(p.AppendDouble(nil, -1234.5))
		}
		if got != want {
			t.Errorf("%q gives %q, not %q", pattern, got, want)
		}
	}
}

func FuzzDecimalPattern(f *testing.F) {
	f.Add("$#,##0.0#;(#)", 1234.5)
	f.Add(".##'%'", math.Inf(-1))
	f.Fuzz(func(t *testing.T, pattern string, x float64) {
		if p, err := ParseDecimalPattern(pattern); err == nil && (len(p.AppendDouble(nil, x)) == 0 || len(p.AppendLong(nil, int64(x))) == 0) {
			t.Errorf("%q spells %v as nothing", pattern, x)
		}
	})
}
