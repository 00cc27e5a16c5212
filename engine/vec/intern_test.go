package vec

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
)

func TestEncodeAgreesWithAMap(t *testing.T) {
	r, dict, model := rand.New(rand.NewPCG(1, 1)), NewDictionary(), map[string]int32{}
	defer dict.Release()
	for range 300 {
		texts := make([]string, r.IntN(400))
		for i := range texts {
			n := r.IntN(1 << r.IntN(17))
			if texts[i] = strings.Repeat(strconv.Itoa(n), n%7); n == 1 {
				texts[i] = dtype.NullString
			}
		}
		codes, decoded := make([]int32, len(texts)), make([]string, len(texts))
		if err := dict.Encode(codes, texts); err != nil {
			t.Fatal(err)
		}
		dict.Decode(decoded, codes)
		for i, text := range texts {
			want, known := model[text]
			if dtype.IsNullString(text) {
				want = dtype.NullInt
			} else if !known {
				want = int32(len(model))
				model[text] = want
			}
			if codes[i] != want || dtype.CompareStrings(decoded[i], text) != 0 {
				t.Fatalf("%q has the code %d, not %d, and decodes as %q", text, codes[i], want, decoded[i])
			}
		}
	}
}
