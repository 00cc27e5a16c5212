package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestShortcutsAgreeWithTheEngine(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split("a|Z|k|7| |,|\n|é|日|😀|\xff", "|")
	for _, source := range []string{`[^a-z]`, `\d+`, `\W+`, ` +`, `[,é]`, `(?i)[a-k]+`, `\p{L}+`, `[^\s,]+`, `,`, `a,`, `日`} {
		quick, err := Compile(source)
		if err != nil || quick.class == nil && quick.literal == "" {
			t.Fatalf("%s has no shortcut: %v", source, err)
		}
		plain := *quick
		plain.class, plain.literal = nil, ""
		for range 1000 {
			var text string
			for range random.IntN(9) {
				text += pieces[random.IntN(len(pieces))]
			}
			limit := random.IntN(5) - 1
			if got, want := quick.Split(nil, text, limit), plain.Split(nil, text, limit); !slices.Equal(got, want) {
				t.Fatalf("%s splits %q into %q, not %q", source, text, got, want)
			}
			got, _ := quick.Replace(nil, text, "<$0>", true, 1000)
			if want, _ := plain.Replace(nil, text, "<$0>", true, 1000); !slices.Equal(got, want) {
				t.Fatalf("%s makes %q of %q, not %q", source, got, text, want)
			}
		}
	}
}
