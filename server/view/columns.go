package view

import (
	"slices"
	"strings"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/table"
)

// A format is a column whose name is that of another, or wholeRow, with one of these endings.
const (
	styleSuffix  = "__TABLE_STYLE_FORMAT"
	numberSuffix = "__TABLE_NUMBER_FORMAT"
	dateSuffix   = "__TABLE_DATE_FORMAT"
	wholeRow     = "__ROW"
)

// A hierarchy is a table with the first three of these columns. A node is its own row key, and a root's parent is null.
const (
	depthColumn    = "__DEPTH__"
	nodeColumn     = "__NODE__"
	parentColumn   = "__PARENT_NODE__"
	childrenColumn = "__CHILDREN__"
)

// kind says how the grid aligns and shortens a column's values, and how its filters read.
type kind string

const (
	integerKind kind = "integer"
	floatKind   kind = "float"
	decimalKind kind = "decimal"
	instantKind kind = "instant"
	textKind    kind = "text"
	otherKind   kind = "other"
)

func kindOf(t *dtype.Type) kind {
	switch {
	case t.IsIntegral() || t == dtype.BigInteger:
		return integerKind
	case t.IsFloating():
		return floatKind
	case t == dtype.BigDecimal:
		return decimalKind
	case t == dtype.Instant:
		return instantKind
	case t == dtype.String:
		return textKind
	}
	return otherKind
}

// Hidden reports whether a column only serves to show the others.
func Hidden(name string) bool {
	return name == nodeColumn || name == parentColumn ||
		strings.HasSuffix(name, styleSuffix) || strings.HasSuffix(name, numberSuffix) || strings.HasSuffix(name, dateSuffix)
}

func has(t *table.Table, name string) bool {
	_, found := t.Lookup(name)
	return found
}

func isHierarchy(t *table.Table) bool {
	return has(t, depthColumn) && has(t, nodeColumn) && has(t, parentColumn)
}

func isShown(t *table.Table, name string) bool {
	return !Hidden(name) && (name != depthColumn || !isHierarchy(t))
}

func describe(t *table.Table) schema {
	s := schema{Type: "schema", Columns: []heading{}, Live: t.Live(), Tree: isHierarchy(t)}
	s.Streaming = t.Live() && (t.AddOnly || t.Blink)
	s.Hints, _ = t.Attributes["LayoutHints"].(string)
	if keys, isRollup := t.Attributes["RollupKeys"].(string); isRollup {
		s.RollupKeys = strings.Split(keys, ",")
	}
	sortable, restricted := t.Attributes[table.SortableAttribute].(string)
	for i, of := range t.Types() {
		if name := t.Names[i]; isShown(t, name) {
			allowed := !restricted || slices.Contains(strings.Split(sortable, ","), name)
			s.Columns = append(s.Columns, heading{name, library.TypeName(of), kindOf(of), allowed && of.Elem == nil && of != dtype.Table})
		}
	}
	return s
}

// withHelpers returns the names, and those of the columns that say how to show them.
func withHelpers(t *table.Table, names []string) []string {
	helpers := []string{wholeRow + styleSuffix, wholeRow + numberSuffix, wholeRow + dateSuffix}
	if isHierarchy(t) {
		helpers = append(helpers, depthColumn, childrenColumn)
	}
	for _, name := range names {
		helpers = append(helpers, name+styleSuffix, name+numberSuffix, name+dateSuffix)
	}
	return append(slices.DeleteFunc(helpers, func(name string) bool { return !has(t, name) }), names...)
}
