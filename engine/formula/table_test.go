package formula

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

// table is a set of columns that gives programs their chunks.
type table map[string]vec.Vector

func (t table) ColumnType(name string) *dtype.Type { return t[name].Type }
func (t table) ColumnNames() []string              { return slices.Sorted(maps.Keys(t)) }

func (t table) size() int {
	for _, column := range t {
		return column.Len()
	}
	return 0
}

type chunk struct {
	table
	inputs []Input
	lo, hi int
}

func (c chunk) Len() int { return c.hi - c.lo }

func (c chunk) Input(s *vec.Scratch, index int) vec.Vector {
	input := c.inputs[index]
	column := c.table[input.Name]
	if input.Kind == WholeColumn {
		return vec.Of(dtype.VectorOf(column.Type), []any{column.Clone()})
	}
	if input.Kind == Column && input.Offset == 0 {
		return column.Slice(c.lo, c.hi)
	}
	positions, places := make([]int64, c.Len()), make([]int32, c.Len())
	for i := range positions {
		positions[i], places[i] = int64(c.lo+i), int32(int64(c.lo+i)+input.Offset)
	}
	if input.Kind == Column {
		return vec.Gather(s, column, places)
	}
	return vec.Of(dtype.Long, positions)
}

func column(t *dtype.Type, values ...any) vec.Vector {
	v := vec.Make(t, len(values))
	for i, value := range values {
		v.Set(i, value)
	}
	v.NoNulls = !slices.Contains(values, nil)
	return v
}

func encoded(tb testing.TB, v vec.Vector) vec.Vector {
	dict, codes := vec.NewDictionary(), make([]int32, v.Len())
	tb.Cleanup(func() { dict.Release() })
	if err := dict.Encode(codes, vec.Values[string](v)); err != nil {
		tb.Fatal(err)
	}
	out := vec.OfCodes(dict, codes)
	out.NoNulls = v.NoNulls
	return out
}

const dstChange = 1710053999123456789 // 2024-03-10T06:59:59.123456789Z, just before New York's clocks move

func sample(tb testing.TB) table {
	return table{
		"I":  column(dtype.Int, int32(7), nil, int32(-7), int32(0)),
		"L":  column(dtype.Long, int64(2), int64(3), nil, int64(0)),
		"D":  column(dtype.Double, 2.5, nil, math.NaN(), math.Copysign(0, -1)),
		"F":  column(dtype.Float, float32(1.1), float32(2), nil, float32(3e10)),
		"Y":  column(dtype.Byte, int8(1), nil, int8(100), int8(-1)),
		"C":  column(dtype.Char, uint16('a'), nil, uint16('B'), uint16('1')),
		"B":  column(dtype.Bool, int8(1), nil, int8(0), int8(1)),
		"S":  encoded(tb, column(dtype.String, "ab", nil, "", "Z")),
		"Ts": column(dtype.Instant, int64(dstChange), nil, int64(dstChange+2*3600e9), int64(dstChange+3*3600e9)),
	}
}

// evaluate returns the program's values as text, computed in chunks of that many rows.
func (t table) evaluate(p *Program, chunkRows int) ([]string, error) {
	s := vec.NewScratch(nil)
	defer s.Close()
	var texts []string
	for lo := 0; lo < t.size() && s.Err() == nil; lo += chunkRows {
		v := p.Eval(s, chunk{t, p.Inputs, lo, min(lo+chunkRows, t.size())})
		for i := range v.Len() {
			texts = append(texts, library.Format(v, i))
		}
		s.Reset()
	}
	return texts, s.Err()
}

// where returns the rows that pass all the programs.
func (t table) where(programs []*Program, chunkRows int) ([]int, error) {
	s := vec.NewScratch(nil)
	defer s.Close()
	var rows []int
	for lo := 0; lo < t.size(); lo += chunkRows {
		var mask []uint64
		hi := min(lo+chunkRows, t.size())
		for _, p := range programs {
			mask = p.Filter(s, chunk{t, p.Inputs, lo, hi}, mask)
		}
		for row := range hi - lo {
			if mask[row/64]>>(row%64)&1 == 1 {
				rows = append(rows, lo+row)
			}
		}
		s.Reset()
	}
	return rows, s.Err()
}

// describe gives a formula's type and values, or its error.
func (t table) describe(text string, scope Scope, chunkRows int) string {
	p, err := Compile(text, Env{Columns: t, Scope: scope})
	if err != nil {
		return "error " + err.Error()
	}
	values, err := t.evaluate(p, chunkRows)
	if err != nil {
		return "error " + err.Error()
	}
	return library.TypeName(p.Type) + " " + strings.Join(slices.Compact(values), "|")
}
