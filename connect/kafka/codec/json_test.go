package codec

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/vec"
)

// decodeAll returns the values by row, and why each rejected row was.
func decodeAll(t testing.TB, d *Decoder, payloads ...[]byte) (rows [][]any, causes map[int]error) {
	s := vec.NewScratch(exec.New(nil))
	defer s.Close()
	causes, rows = map[int]error{}, make([][]any, len(payloads))
	for _, v := range d.Decode(s, payloads, func(row int, cause error) { causes[row] = cause }) {
		for row := range rows {
			rows[row] = append(rows[row], v.Get(row))
		}
	}
	if s.Err() != nil {
		t.Fatal(s.Err())
	}
	return rows, causes
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestJSONValues(t *testing.T) {
	const bad, second = "bad", int64(1_700_000_000e9)
	for typ, cases := range map[*dtype.Type]map[string]any{
		dtype.Int: {
			`-5`: int32(-5), `"5"`: int32(5), `5.0`: int32(5), `1e3`: int32(1000), `""`: nil, `null`: nil,
			`5.5`: bad, `-2147483648`: bad, `1e999999999`: bad, `true`: bad, `[1]`: bad, `05`: bad, `1.`: bad, `-`: bad,
		},
		dtype.Long:   {`9007199254740993`: int64(9007199254740993), `9223372036854775808`: bad},
		dtype.Double: {`0.1`: 0.1, `-1E-2`: -0.01, `Infinity`: math.Inf(1), `"x"`: bad, `1e`: bad},
		dtype.Bool:   {`true`: int8(1), `0`: int8(0), `2`: bad},
		dtype.String: {`""`: "", `"\ud83d\ude00\t"`: "😀\t", `1.50`: "1.50", `"null"`: "null", `null`: nil, `"\x"`: bad, "\"\n\"": bad},
		dtype.Instant: {
			`1700000000`: second, `1700000000000`: second, `"1700000000000000"`: second, `1700000000000000001`: second + 1, `null`: nil,
			`"2023-11-14T22:13:20Z"`: second, `"2023-11-14T17:13:20 ET"`: second, `"03/04/2024 10:00"`: bad, `"2023-11-14T22:13:20"`: bad,
		},
	} {
		d, all := must(JSONDecoder(Columns{[]string{"A"}, []*dtype.Type{typ}}, []string{"A"})), [][]byte{}
		var wanted []any
		for text, want := range cases {
			all, wanted = append(all, []byte(`{"A": `+text+`}`)), append(wanted, want)
		}
		together, causes := decodeAll(t, d, all...)
		for row, want := range wanted {
			alone, cause := decodeAll(t, d, all[row])
			if (want == bad) != (cause[0] != nil) || (want == bad) != (causes[row] != nil) || want != bad && (alone[0][0] != want || together[row][0] != want) {
				t.Errorf("%s as %v: %v alone and %v with others (%v), not %v", all[row], typ, alone[0][0], together[row][0], cause[0], want)
			}
		}
	}
}

// FuzzJSON holds the scanner to encoding/json, and runs every converter.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":"x","b":{"c":[1,"two"]}}`, ` { "b" : [ 1e5 , -0.25, null ] , "\u0061" : "long enough é\n" } `, `{"a":123456789012,"a":[[]]}`,
		`{"a":"2024-01-02T03:04:05 ET"}`, `{"a":1,}`, `[{}]`, `null`, `{"a":tru}`, `{"a`,
	} {
		f.Add([]byte(seed))
	}
	texts := must(JSONDecoder(Columns{[]string{"A", "B"}, []*dtype.Type{dtype.String, dtype.String}}, []string{"a", "/b/c/1"}))
	types := []*dtype.Type{dtype.Byte, dtype.Float, dtype.Char, dtype.Instant, dtype.BigDecimal, dtype.BigInteger, dtype.LocalTime, dtype.ArrayOf(dtype.ArrayOf(dtype.String))}
	typed := must(JSONDecoder(Columns{make([]string, len(types)), types}, strings.Fields(strings.Repeat("a ", len(types)))))
	// Where the two differ on purpose: numbers that are not finite, lone surrogates, a byte order mark, nesting.
	exempt := regexp.MustCompile(`NaN|Infinity|\\u[dD]|\x{FEFF}|(?s:[\[{].*){200}`)
	f.Fuzz(func(t *testing.T, payload []byte) {
		decodeAll(t, typed, payload)
		rows, causes := decodeAll(t, texts, payload)
		if payload == nil || exempt.Match(payload) {
			return
		}
		valid := json.Valid(payload) && utf8.Valid(payload) && strings.ContainsAny(strings.TrimSpace(string(payload))[:1], "{[n")
		if valid != (causes[0] == nil) {
			t.Fatalf("valid is %v, but the cause is %v", valid, causes[0])
		}
		var object map[string]json.RawMessage
		if valid && json.Unmarshal(payload, &object) == nil {
			var want any
			if raw := object["a"]; raw != nil && (raw[0] != '"' && raw[0] != 'n' || json.Unmarshal(raw, &want) != nil) {
				want = string(raw)
			}
			if !reflect.DeepEqual(rows[0][0], want) {
				t.Fatalf("got %q, not %q", rows[0][0], want)
			}
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	names := []string{"Timestamp", "Sym", "Id", "Venue", "X", "Y"}
	d := must(JSONDecoder(Columns{names, []*dtype.Type{dtype.Instant, dtype.String, dtype.Long, dtype.Int, dtype.Double, dtype.Double}}, names))
	payloads := make([][]byte, 1000)
	for i := range payloads {
		payloads[i] = []byte(`{"Timestamp":1700000000002000000,"Sym":"S0123","Id":123456,"Venue":12,"X":63.69616873214543,"Y":0.2697867137638703}`)
	}
	s := vec.NewScratch(exec.New(nil))
	for b.Loop() {
		d.Decode(s, payloads, func(_ int, cause error) { b.Fatal(cause) })
		s.Reset()
	}
}
