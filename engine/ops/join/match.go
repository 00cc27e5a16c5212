// Package join matches the rows of tables by key. A result reads its inputs' columns through an index of row keys, and
// copies no values.
package join

import (
	"fmt"
	"slices"
	"strings"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Columns is the arguments that most joins have.
type Columns struct {
	// On has the matches, as `Name` or `Left = Right`.
	On []string `json:"on"`
	// Joins has the right columns to add, as `Name` or `New = Old`. Empty means all that On does not name on the left.
	Joins []string `json:"joins"`
}

func (c Columns) plan(operation string) *table.Plan {
	arguments := []string{"on " + strings.Join(c.On, ", ")}
	if len(c.Joins) > 0 {
		arguments = append(arguments, "adding "+strings.Join(c.Joins, ", "))
	}
	return table.Describe(operation, arguments...)
}

// match is a join's arguments, as positions in its inputs.
type match struct {
	// attributes are the result's.
	attributes        map[string]any
	left, right       *table.Table
	leftKey, rightKey []int
	// added has the right columns that the result gets, and names has what it calls them.
	added []int
	names []string
}

// items splits texts at commas, and drops blanks.
func items(texts []string) []string {
	var all []string
	for _, text := range texts {
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				all = append(all, item)
			}
		}
	}
	return all
}

func parsePairs(texts []string) ([]table.Pair, error) { return table.ParsePairs(items(texts)) }

func leftNames(pairs []table.Pair) []string {
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = pair.Left
	}
	return names
}

func findRight(t *table.Table, pairs []table.Pair) ([]int, error) {
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = pair.Right
	}
	return t.Find(names...)
}

func newMatch(inputs []*table.Table, on []table.Pair) (m *match, err error) {
	if len(inputs) != 2 {
		return nil, fault.Input("a join takes two tables, not %d", len(inputs))
	}
	m = &match{left: inputs[0], right: inputs[1]}
	if m.leftKey, err = m.left.Find(leftNames(on)...); err != nil {
		return nil, fmt.Errorf("in the left table, %w", err)
	}
	if m.rightKey, err = findRight(m.right, on); err != nil {
		return nil, fmt.Errorf("in the right table, %w", err)
	}
	for i, pair := range on {
		if a, b := m.left.Columns[m.leftKey[i]].Type(), m.right.Columns[m.rightKey[i]].Type(); a != b {
			return nil, fault.Input("cannot match %s, of type %v, with %s, of type %v: cast one of them first", pair.Left, a, pair.Right, b)
		}
	}
	return m, nil
}

func (c Columns) resolve(inputs []*table.Table) (*match, error) {
	on, err := parsePairs(c.On)
	if err != nil {
		return nil, err
	}
	m, err := newMatch(inputs, on)
	if err != nil {
		return nil, err
	}
	joins, err := joinsOrRest(c.Joins, m.right, leftNames(on))
	if err != nil {
		return nil, err
	}
	return m, m.add(joins)
}

// joinsOrRest parses joins. If there are none it returns the table's columns, apart from those left out.
func joinsOrRest(joins []string, t *table.Table, leftOut []string) ([]table.Pair, error) {
	pairs, err := parsePairs(joins)
	if len(pairs) > 0 || err != nil {
		return pairs, err
	}
	for _, name := range t.Names {
		if !slices.Contains(leftOut, name) {
			pairs = append(pairs, table.Pair{Left: name, Right: name})
		}
	}
	return pairs, nil
}

func (m *match) add(joins []table.Pair) (err error) {
	if m.added, err = findRight(m.right, joins); err != nil {
		return fmt.Errorf("in the right table, %w", err)
	}
	m.names = leftNames(joins)
	for _, name := range m.names {
		if _, taken := m.left.Lookup(name); taken {
			return fault.Input("both tables would give the result a column %q: list the columns to add in joins, or rename it there as `New = %s`", name, name)
		}
	}
	return table.CheckNames(m.names...)
}

// addedColumns is the positions of the added columns in the result.
func (m *match) addedColumns() table.ColumnSet {
	return table.ColumnRange(len(m.left.Names), len(m.left.Names)+len(m.added))
}

// changedColumns returns the result's columns for those of the positions that are in changed. They start at first.
func changedColumns(changed table.ColumnSet, positions []int, first int) table.ColumnSet {
	var affected []int
	for i, position := range positions {
		if changed.Has(position) {
			affected = append(affected, first+i)
		}
	}
	return table.ColumnsAt(affected...)
}

// shareLeft returns the left's shape with its attributes.
func (m *match) shareLeft() table.Shape {
	shape := m.left.Share()
	shape.Attributes = m.attributes
	return shape
}

// extend adds the right columns to a shape, read at the keys in index.
func (m *match) extend(shape table.Shape, index column.Column) table.Shape {
	shape.Names = append(shape.Names, m.names...)
	for _, c := range m.right.At(m.added) {
		shape.Columns = append(shape.Columns, column.Redirect(index, c))
	}
	return shape
}

// spellKey describes one row's key for an error, as " with Sym = `A`".
func spellKey(t *table.Table, positions []int, key []vec.Vector, row int) string {
	parts := make([]string, len(key))
	for i, v := range key {
		text := library.Format(v, row)
		if v.Type == dtype.String && v.Get(row) != nil {
			text = "`" + text + "`"
		}
		parts[i] = t.Names[positions[i]] + " = " + text
	}
	if len(parts) == 0 {
		return ""
	}
	return " with " + strings.Join(parts, ", ")
}
