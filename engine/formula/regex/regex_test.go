package regex

import (
	"math/rand/v2"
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

func checkAutomata(t *testing.T, p *Pattern, texts ...string) (decided int) {
	for _, expression := range []*tester{p.find, p.whole()} {
		a := newAutomaton(expression.String())
		results := make([]bool, len(texts))
		expression.automaton.Store(a)
		expression.testEach(results, texts)
		for i := 0; i < len(texts) && a != nil; i++ {
			if results[i] != expression.MatchString(texts[i]) {
				t.Fatalf("among others, %s is wrong about %q", expression, texts[i])
			}
			if verdict := a.decide(texts[i]); verdict != undecided {
				if decided++; (verdict == accepted) != expression.MatchString(texts[i]) {
					t.Fatalf("the automaton of %s is wrong about %q", expression, texts[i])
				}
			}
		}
	}
	return decided
}

func TestAutomataAgreeWithGosEngine(t *testing.T) {
	random, decided := rand.New(rand.NewPCG(1, 1)), 0
	draw := func(parts ...string) (text string) {
		for range random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for range 1000 {
		p, err := Compile(draw("a", "b", ".", "*", "+", "?", "|", "^", "$", "(a|b)", "[^a]", "(?i)", "k", `\d`, "{2}", "é", `\b`, "(?s)"))
		if err == nil {
			texts := make([]string, 30)
			for i := range texts {
				texts[i] = draw("a", "b", "a", "b", "A", "1", "\n", "K", "é")
			}
			decided += checkAutomata(t, p, texts...)
		}
	}
	if decided < 10_000 {
		t.Errorf("automata decided only %d cases", decided)
	}
}

// FuzzCompile checks that replacing each match by itself changes nothing.
func FuzzCompile(f *testing.F) {
	for _, pattern := range []string{`b*`, `\b\p{Alpha}+`, `[a[0-9]\s]`, `(?s)\Q.\E.`, `\u00e9|^a`, `(?<n>a)\012`} {
		f.Add(pattern, "ab é\n1.")
		f.Add(pattern, "ab b\n1.")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := Compile(pattern)
		if err != nil {
			return
		}
		if got, err := p.Replace(nil, text, "$0", true, len(text)); err != nil || string(got) != text {
			t.Fatalf("got %q, %v", got, err)
		}
		checkAutomata(t, p, text)
		var matches, finds [1]bool
		p.MatchEach(matches[:], []string{text})
		p.FindInEach(finds[:], []string{text})
		if matches[0] && !finds[0] || len(p.Split(nil, text, 2)) > 2 {
			t.Fatal("the methods disagree")
		}
	})
}
