package table

import (
	"maps"
	"slices"
	"strings"
)

// SortableAttribute has the only columns by which a table may be sorted, joined by commas.
const SortableAttribute = "SortableColumns"

// SortedAttribute says by which columns a table is sorted, such as "Sym=Ascending".
const SortedAttribute = "SortedColumns"

// AttributesInAnyOrder returns a copy of the attributes that still hold when the rows are in another order.
func (t *Table) AttributesInAnyOrder() map[string]any {
	kept := maps.Clone(t.Attributes)
	delete(kept, SortedAttribute)
	return kept
}

// SortableAfter returns the attributes of a table that has t's rows and other columns: only the limit on sorting
// carries over. sources has, for each name, the column of t that it repeats, or "".
func (t *Table) SortableAfter(names, sources []string) map[string]any {
	listed, restricted := t.Attributes[SortableAttribute].(string)
	if !restricted {
		return nil
	}
	var allowed []string
	for i, name := range names {
		if sources[i] != "" && slices.Contains(strings.Split(listed, ","), sources[i]) {
			allowed = append(allowed, name)
		}
	}
	return map[string]any{SortableAttribute: strings.Join(allowed, ",")}
}
