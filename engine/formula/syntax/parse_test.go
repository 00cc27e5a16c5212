package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func show(n *Node) string {
	switch n.Kind {
	case Literal:
		return fmt.Sprintf("%T:%v", n.Value, n.Value)
	case Name:
		return n.Text
	}
	heads := map[Kind]string{Time: "time ", Conditional: "?", Cast: "cast ", InstanceOf: "is ", Index: "[]", Field: ".",
		Call: "call", New: "new ", ArrayOf: "of ", ArraySized: "sized ", Match: fmt.Sprint("match", n.Value)}
	parts := []string{heads[n.Kind] + n.Text}
	for _, arg := range n.Args {
		parts = append(parts, show(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

var trees = map[string]string{
	"a + b * c - d":                         "(- (+ a (* b c)) d)",
	"a = b || !c && d >>> e < f":            "(|| (= a b) (&& (! c) (< (>>> d e) f)))",
	"a ? b : c ? d : e":                     "(? a b (? c d e))",
	"(int) -a + (X) - b":                    "(- (+ (cast int (- a)) X) b)",
	"(java.lang.String[]) f(a)[b]":          "(cast java.lang.String[] ([] (call f a) b))",
	"(List<String>) a":                      "(cast List a)",
	"(a < b) && (c > d)":                    "(&& (< a b) (> c d))",
	"(A[i]) * (B_[i-1])":                    "(* ([] A i) ([] B_ (- i int32:1)))",
	"a.b.c(d).e":                            "(.e (call (.c (.b a)) d))",
	"a instanceof String == True":           "(== (is String a) bool:true)",
	"new int[][]{{a}, {}}":                  "(of int[][] (of int[] a) (of int[]))",
	"new double[n][]":                       "(sized double[][] n)",
	"new java.util.Random(None)":            "(new java.util.Random <nil>:<nil>)",
	"-2147483648":                           "int32:-2147483648",
	"2147483648":                            "int64:2147483648",
	"-9223372036854775808L":                 "int64:-9223372036854775808",
	"0xFFFFFFFF":                            "int32:-1",
	"0x1e-1":                                "(- int32:30 int32:1)",
	"f(010, 0b11, 1_0L, 1e-2, .5f, 2d, 3.)": "(call f int32:8 int32:3 int64:10 float64:0.01 float32:0.5 float64:2 float64:3)",
	"`a\"\\t\\101` + \"`\\ud83d\\ude00\"":   "(+ string:a\"\tA string:`😀)",
	`'\'' + 'PT1s'`:                         "(+ uint16:39 (time PT1s))",
	"Sym icase NOT in `a`, b":               "(match{true true} Sym string:a b)",
}

func TestTrees(t *testing.T) {
	for text, want := range trees {
		if tree, err := ParseFilter(text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := show(tree); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestKeyword(t *testing.T) {
	for text, want := range map[string]string{"k = a > b ? c : d": "k (? (> a b) c d)", "k == a": " (== k a)", "(k = a)": " (= k a)"} {
		tree, _ := Parse(text)
		if name, value := tree.Keyword(); name+" "+show(value) != want {
			t.Errorf("%s: got %s %s", text, name, show(value))
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a +": "3 expected a value", "a and b": "2 expected an operator, found and: write &&", "f(a": "3 expected )",
		"`abc": "0 the closing `", "`\\d`": "1 unknown escape", "a # b": "2 unexpected character", "1e999": "0 1e999 is not",
		"99999999999999999999": "0 99999999999999999999 is not", "X in 1": "2 expected an operator",
	} {
		var mistake *Error
		if _, err := Parse(text); !errors.As(err, &mistake) || !strings.HasPrefix(fmt.Sprint(mistake.At, " ", err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, piece := range []string{"(", "-", "a+", "(int)", "f(", "a?b:", "a.", "new int[]{", "a[", strings.Repeat(" ", 300)} {
		if _, err := Parse(strings.Repeat(piece, 2*MaxDepth) + "a"); err == nil || !strings.Contains(err.Error(), "a formula may") {
			t.Errorf("%q: got %v", piece, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range trees {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := ParseFilter(text)
		var mistake *Error
		if errors.As(err, &mistake) {
			if mistake.At < 0 || mistake.At > len(text) {
				t.Fatalf("error at %d", mistake.At)
			}
			return
		}
		// The text that a tree claims to span must parse to the same tree.
		again, err := ParseFilter(text[tree.Start:tree.End])
		if err != nil || show(again) != show(tree) {
			t.Fatalf("span of %s: %v", show(tree), err)
		}
	})
}
