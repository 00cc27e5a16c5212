package bind

import (
	"encoding/json"
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/kernel"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Filter is one of: a condition's text, the opposite of a filter, or any or all of several. In JSON a text may
// stand alone.
type Filter struct {
	Text string   `json:"text"`
	Not  *Filter  `json:"not"`
	Any  []Filter `json:"any"`
	All  []Filter `json:"all"`
	// Serial keeps the filter in its place, and evaluates it in row order.
	Serial bool `json:"serial"`
}

// Filters returns a filter for each text.
func Filters(texts ...string) []Filter {
	filters := make([]Filter, len(texts))
	for i, text := range texts {
		filters[i].Text = text
	}
	return filters
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Filter) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &f.Text)
	}
	type fields Filter
	return json.Unmarshal(data, (*fields)(f))
}

func (f Filter) String() string {
	switch {
	case f.Not != nil:
		return "not (" + f.Not.String() + ")"
	case f.Any != nil:
		return "any of (" + Join(f.Any) + ")"
	case f.All != nil:
		return "all of (" + Join(f.All) + ")"
	default:
		return f.Text
	}
}

// Join lists filters for people.
func Join(filters []Filter) string {
	texts := make([]string, len(filters))
	for i, filter := range filters {
		texts[i] = filter.String()
	}
	return strings.Join(texts, ", ")
}

// Test is a condition that is evaluated as a unit.
type Test struct {
	Text string
	// Movable means that only an error could tell on which rows the test ran.
	Movable bool
	// Narrow clears the mask's rows that fail. It evaluates no row that is already clear.
	Narrow func(s *vec.Scratch, keys rowset.Keys, when column.When, mask []uint64)
	// Exclude is set if the test reads files. It clears rows that are known to fail without reading them.
	Exclude func(s *vec.Scratch, keys rowset.Keys, mask []uint64)
}

// Condition is true of the rows that pass all of its tests.
type Condition struct {
	// Tests are in the order written.
	Tests []Test
	// Reads has the positions of the columns whose changes change the result.
	Reads table.ColumnSet
	// Pure, Foreign and Serial are as in formula.Program, for all tests together.
	Pure, Foreign, Serial bool
	// Notes say how functions are called.
	Notes []string

	formulas []*Formula
}

// Where binds filters to an entered table, for an operator that reads them beside the table's columns. Previous
// results agree with earlier ones only if the condition is pure. Release the result.
func Where(ctx *exec.Context, t *table.Table, scope formula.Scope, filters []Filter) (*Condition, error) {
	frame := NewFrame(t, scope)
	defer frame.Release()
	c, err := frame.Where(ctx, filters)
	if err == nil {
		err = frame.refuseState(Join(filters))
	}
	if err != nil {
		return nil, err
	}
	for _, f := range c.formulas {
		f.Retain()
	}
	return c, nil
}

// Release frees a condition that the function Where returned.
func (c *Condition) Release() { mem.ReleaseAll(c.formulas) }

// Walker is scan.Parallel, unless the condition needs one goroutine.
func (c *Condition) Walker() scan.Walker { return walker(c.Serial) }

// Mask returns a bit for each of the existing rows, set if it passes.
func (c *Condition) Mask(s *vec.Scratch, keys rowset.Keys, when column.When) []uint64 {
	mask := vec.Take[uint64](s, kernel.Words(keys.Len()))
	kernel.MaskAll(mask, keys.Len())
	Narrow(s, c.Tests, keys, when, mask)
	return mask
}

// Narrow applies the tests in turn.
func Narrow(s *vec.Scratch, tests []Test, keys rowset.Keys, when column.When, mask []uint64) {
	for i := 0; i < len(tests) && tests[i].Movable; i++ {
		if tests[i].Exclude != nil {
			tests[i].Exclude(s, keys, mask)
		}
	}
	for _, test := range tests {
		mark := s.Mark()
		test.Narrow(s, keys, when, mask)
		s.Rewind(mark)
	}
}

// Where binds filters to the columns so far. The result is borrowed from the frame.
func (f *Frame) Where(ctx *exec.Context, filters []Filter) (c *Condition, err error) {
	c = &Condition{Pure: true}
	c.Tests, err = f.tests(ctx, c, Filter{All: append([]Filter{}, filters...)})
	return c, err
}

func (f *Frame) tests(ctx *exec.Context, c *Condition, filter Filter) (tests []Test, err error) {
	parts := slices.Concat(filter.Any, filter.All)
	if filter.Not != nil {
		parts = []Filter{*filter.Not}
	}
	branches := make([][]Test, len(parts))
	for i, part := range parts {
		if branches[i], err = f.tests(ctx, c, part); err != nil {
			return nil, err
		}
	}
	switch {
	case filter.Not != nil || filter.Any != nil:
		tests = []Test{anyOf(filter.String(), branches, filter.Not != nil)}
	case filter.All != nil:
		tests = slices.Concat(branches...)
	default:
		tests, err = f.compileTests(ctx, c, filter.Text)
	}
	for i := range tests {
		tests[i].Movable = tests[i].Movable && !filter.Serial
	}
	c.Serial = c.Serial || filter.Serial
	return tests, err
}

func (f *Frame) compileTests(ctx *exec.Context, c *Condition, text string) ([]Test, error) {
	programs, err := formula.CompileFilter(text, formula.Env{Columns: f, Scope: f.scope})
	tests := make([]Test, len(programs))
	for i, p := range programs {
		bound, err := f.bind(ctx, p)
		if err != nil {
			return nil, err
		}
		c.formulas, c.Reads, c.Notes = append(c.formulas, bound), c.Reads.Union(bound.Reads), append(c.Notes, p.Explain()...)
		c.Pure, c.Foreign, c.Serial = c.Pure && p.Pure, c.Foreign || p.Foreign, c.Serial || p.Serial
		tests[i] = Test{Text: p.Text, Movable: p.Pure && !p.Serial, Narrow: bound.narrow, Exclude: bound.excluder()}
	}
	return tests, err
}

// anyOf tries each branch on the rows that no earlier one passed.
func anyOf(text string, branches [][]Test, negated bool) Test {
	pinned := slices.ContainsFunc(slices.Concat(branches...), func(test Test) bool { return !test.Movable })
	return Test{Text: text, Movable: !pinned, Narrow: func(s *vec.Scratch, keys rowset.Keys, when column.When, mask []uint64) {
		failed, passed := vec.Take[uint64](s, len(mask)), vec.Take[uint64](s, len(mask))
		copy(failed, mask)
		for _, branch := range branches {
			copy(passed, failed)
			Narrow(s, branch, keys, when, passed)
			kernel.MaskAndNot(failed, failed, passed)
		}
		if negated {
			copy(mask, failed)
		} else {
			kernel.MaskAndNot(mask, mask, failed)
		}
	}}
}

// sparseRun is the share of a run of stored rows, as one in so many, below which gathering them beats reading all.
const sparseRun = 32

func (f *Formula) narrow(s *vec.Scratch, keys rowset.Keys, when column.When, mask []uint64) {
	count := kernel.Count(mask)
	if count == 0 || s.Err() != nil {
		return
	}
	_, isRun := keys.AsRun()
	computed := slices.ContainsFunc(f.Inputs, func(c column.Column) bool { return !Stored(c) })
	if count == keys.Len() || !computed && (isRun && count*sparseRun > keys.Len() || count*2 > keys.Len()) {
		f.Program.Filter(s, &chunk{f.Inputs, keys, when}, mask)
		return
	}
	positions := vec.Take[int32](s, keys.Len())
	positions = positions[:kernel.Indices(positions, mask, 0)]
	kernel.MaskKeep(mask, f.Program.Filter(s, &chunk{f.Inputs, keys.Pick(s, positions), when}, nil))
}
