package codec

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/twmb/avro"
	"pgregory.net/rapid"

	"deephavengo/engine/dtype"
	"deephavengo/engine/vec"
)

// FuzzAvro checks that the library reads the same from what the decoder accepts, and that skipping fields changes nothing.
func FuzzAvro(f *testing.F) {
	schema := avro.MustParse(`{"type": "record", "name": "R", "fields": [
		{"name": "s", "type": ["null", "string"]},
		{"name": "e", "type": {"type": "enum", "name": "E", "symbols": ["X", "Y"]}},
		{"name": "a", "type": {"type": "array", "items": {"type": "array", "items": ["int", "null"]}}},
		{"name": "m", "type": {"type": "map", "values": {"type": "array", "items": "null"}}},
		{"name": "d", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
		{"name": "r", "type": ["null", "R"]},
		{"name": "f", "type": "float"},
		{"name": "n", "type": "long"}]}`)
	f.Add([]byte("\x02\x02x\x02\x02\x04\x00\x06\x02\x00\x00\x02\x02k\x02\x00\x00\x02\xff\x00abcd\x08"))
	f.Add([]byte("\x00\x00\xfe\xff\xff\xff\xff\xff\xff\xff\x7f"))
	f.Add([]byte("\x00\x00\x00\x02\x00\xfe\xff\xff\xff\xff\x7f\x00"))
	all, last := must(AvroDecoder(schema, nil, false, nil)), must(AvroDecoder(schema, map[string]string{"n": "N"}, true, nil))
	f.Fuzz(func(t *testing.T, payload []byte) {
		skipped, skipCauses := decodeAll(t, last, payload)
		rows, causes := decodeAll(t, all, payload)
		var want map[string]any
		if _, err := schema.Decode(payload, &want); causes[0] != nil || err != nil {
			return
		}
		if got := rows[0]; got[0] != want["s"] || got[1] != want["e"] || got[7] != want["n"] || skipCauses[0] != nil || skipped[0][0] != got[7] {
			t.Fatalf("got %v, and %v (%v) by skipping, not %v", got, skipped[0], skipCauses[0], want)
		}
	})
}

func TestAvroRoundTrip(t *testing.T) {
	columns := Columns{[]string{"L", "S", "T", "D"}, []*dtype.Type{dtype.Long, dtype.String, dtype.Instant, dtype.BigDecimal}}
	schema := avro.MustParse(must(AvroSchemaFor("R", "", columns, map[string][2]int{"D": {19, 3}})))
	encoder, decoder := must(AvroEncoder(schema, -1, AvroFields{Available: columns})), must(AvroDecoder(schema, nil, false, nil))
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.Int64Min(math.MinInt64+1000).Draw(r, "n")
		row := []any{n, rapid.String().Draw(r, "s"), n / 1000 * 1000, dtype.Decimal{Unscaled: big.NewInt(n), Scale: 3}}
		row[rapid.IntRange(0, 3).Draw(r, "null")] = nil
		var vectors []vec.Vector
		for i, typ := range columns.Types {
			vectors = append(vectors, vec.Make(typ, 1))
			vectors[i].Set(0, row[i])
		}
		got, causes := decodeAll(t, decoder, must(encoder.Bind(nil, vectors)(nil, 0)))
		same := func(a, b any) bool {
			if d, ok := a.(dtype.Decimal); ok {
				return d.String() == b.(dtype.Decimal).String()
			}
			return a == b
		}
		if causes[0] != nil || !slices.EqualFunc(got[0], row, same) {
			r.Fatalf("got %v (%v), not %v", got[0], causes[0], row)
		}
	})
}

func TestNoValueBecomesNull(t *testing.T) {
	long := avro.MustParse(`{"type": "record", "name": "R", "fields": [{"name": "n", "type": "long"}]}`)
	for decoder, payload := range map[*Decoder][]byte{
		must(AvroDecoder(long, nil, false, nil)): binary.AppendVarint(nil, math.MinInt64),
		must(SimpleDecoder("N", dtype.Short)):    {0x80, 0},
	} {
		if _, causes := decodeAll(t, decoder, payload); causes[0] == nil {
			t.Errorf("%v was accepted", payload)
		}
	}
}
