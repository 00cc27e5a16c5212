package formula

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

func TestContainsOnStringsThatLieSideBySide(t *testing.T) {
	r, values, want := rand.New(rand.NewPCG(1, 1)), make([]any, vec.InternLimit+5000), []string{}
	for i := range values {
		text := fmt.Sprint(i, strings.Repeat("1", r.IntN(3)))
		if values[i], want = text, append(want, fmt.Sprint(strings.Contains(text, "121"))); i > vec.InternLimit+3000 && i%7 == 0 {
			values[i], want[i] = nil, "null"
		}
	}
	source := table{"S": encoded(t, column(dtype.String, values...))}
	p, err := Compile("S.contains(`121`)", Env{Columns: source})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := source.evaluate(p, 1000); err != nil || !slices.Equal(got, want) {
		t.Fatalf("the results differ from strings.Contains; error %v", err)
	}
}
