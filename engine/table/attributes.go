package table

import (
	"slices"
	"strings"
)

// SortableAttribute has the only columns by which a table may be sorted, joined by commas.
const SortableAttribute = "SortableColumns"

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
