package keys

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/vec"
)

// colliding returns a different string for each number, all with one hash.
func colliding(number uint64) string {
	bytes := binary.LittleEndian.AppendUint64(nil, number)
	return string(binary.LittleEndian.AppendUint64(bytes, mix(seed, number))) + "the same ending."
}

func TestStringsWithOneHashStayApart(t *testing.T) {
	ctx, texts := exec.New(nil), make([]string, 500)
	ctx.Workers, ctx.ChunkRows = 2, 4
	for i := range texts {
		texts[i] = colliding(rand.Uint64N(uint64(i/4 + 1)))
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	if words := pairs(textBatch(s, []string{colliding(1), colliding(2)}).words); words[0] != words[1] {
		t.Fatal("the strings do not collide")
	}
	c, err := column.FromVector(ctx, vec.Of(dtype.String, texts))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Release()
	table, _ := For([]column.Column{c})
	defer table.Free()
	slots, err := table.Assign(ctx, []column.Column{c}, rowset.Run(0, len(texts)))
	if err != nil {
		t.Fatal(err)
	}
	defer slots.Free()
	want := map[string]int32{}
	for i, text := range texts {
		if _, known := want[text]; !known {
			want[text] = int32(len(want))
		}
		if slots.Values[i] != want[text] {
			t.Fatalf("row %d has slot %d, not %d", i, slots.Values[i], want[text])
		}
	}
}
