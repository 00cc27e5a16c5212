package arrowio

import (
	"fmt"
	"math"
	"math/big"
	"runtime"
	"slices"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

func describeCell(cell any) (text string) {
	v, isList := cell.(vec.Vector)
	if !isList {
		return fmt.Sprint(cell, cell.(dtype.Decimal).Unscaled.Sign())
	}
	for i := range v.Len() {
		text += fmt.Sprintf("%#v ", v.Get(i))
	}
	return fmt.Sprint(v.Type, v.Len(), text)
}

func TestArithmeticCannotReachTheNextDecimal(t *testing.T) {
	var maker decimals
	for _, n := range []int64{0, 1, -1, math.MaxInt64, math.MinInt64, 0, 7} {
		number := maker.of(n, 0).(dtype.Decimal).Unscaled
		if words := number.Bits(); cap(words) != 1 || !slices.Equal(words, big.NewInt(n).Bits()) {
			t.Errorf("%d has the words %v, and room for %d", n, words, cap(words))
		}
	}
}

func TestACellAloneKeepsWhatItPointsAt(t *testing.T) {
	var cells, wanted []any
	for _, n := range []int64{0, 1, -1, math.MaxInt64, math.MinInt64} {
		cells, wanted = append(cells, new(decimals).of(n, 2)), append(wanted, dtype.Decimal{Unscaled: big.NewInt(n), Scale: 2})
	}
	s, words := vec.NewScratch(exec.New(nil)), vec.NewHeapDictionary()
	texts, codes := []string{"a", dtype.NullString, "", "a", "longer than a word"}, make([]int32, 5)
	if err := words.Encode(codes, texts); err != nil {
		t.Fatal(err)
	}
	for _, v := range []vec.Vector{vec.Of(dtype.Short, []int16{1, 2, 3, 4, 5}), vec.Of(dtype.String, texts), vec.OfCodes(words, codes)} {
		for lo := range v.Len() + 1 {
			cells, wanted = append(cells, NewLists(s, v, 1).Cell(lo, v.Len())), append(wanted, v.Slice(lo, v.Len()).Clone())
		}
	}
	s.Close()
	runtime.GC()
	var litter []slab // takes the place of whatever was freed
	for i := range 20_000 {
		litter = append(litter, newSlab(i%256))
	}
	for i, cell := range cells {
		if got, want := describeCell(cell), describeCell(wanted[i]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	runtime.KeepAlive(litter)
}
