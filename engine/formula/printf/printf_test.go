package printf

import (
	"math"
	"strconv"
	"testing"
)

// FuzzParse checks that any format that is accepted can be used, and that seventeen digits read back.
func FuzzParse(f *testing.F) {
	for _, format := range []string{"%5.2f%%", "%1$,(012.3e%n", "%-+8g", "% .0f"} {
		f.Add(format, -1234.5)
	}
	exact := Directive{Verb: 'e', Precision: 16}
	f.Fuzz(func(t *testing.T, format string, x float64) {
		directives, _ := Parse(format, 2)
		for _, d := range directives {
			if text := d.Text(d.Float(nil, x), 0); len(text) < d.width {
				t.Fatalf("%q is narrower than %d", text, d.width)
			}
		}
		if back, _ := strconv.ParseFloat(string(exact.Float(nil, x)), 64); back != x && !math.IsNaN(x) {
			t.Fatalf("%v reads back as %v", x, back)
		}
	})
}
