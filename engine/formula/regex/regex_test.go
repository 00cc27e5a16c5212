package regex

import (
	"strings"
	"testing"
)

var refused = map[string]string{
	"a(?=b)": "lookahead", "(?<!a)b": "negative lookbehind", `(a)\1`: "backreference", "a*+": "possessive", "a{2}+": "possessive",
	"(?>a)": "atomic", "[a-z&&[^b]]": "intersection", "(?x)a b": "(?x)", `a\Z`: `\Z`, "(a": "missing closing )",
}

func TestRefusalsNameTheConstruct(t *testing.T) {
	for pattern, want := range refused {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", pattern, err, want)
		}
	}
}

// FuzzCompile checks that replacing each match by itself changes nothing.
func FuzzCompile(f *testing.F) {
	for _, pattern := range []string{`b*`, `\b\p{Alpha}+`, `[a[0-9]\s]`, `(?s)\Q.\E.`, `\u00e9|^a`, `(?<n>a)\012`} {
		f.Add(pattern, "ab é\n1.")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := Compile(pattern)
		if err != nil {
			return
		}
		if got, err := p.Replace(nil, text, "$0", true, len(text)); err != nil || string(got) != text {
			t.Fatalf("got %q, %v", got, err)
		}
		if p.Matches(text) && !p.Finds(text) || len(p.Split(nil, text, 2)) > 2 {
			t.Fatal("the methods disagree")
		}
	})
}
