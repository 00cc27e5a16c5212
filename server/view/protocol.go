// Package view shows a table in the grid of assets/, over any channel that carries JSON objects. The grid states all
// that it wants in each request, and each frame has all that it shows, so either side can start afresh at any time.
package view

import (
	"embed"
	"io/fs"
)

//go:embed assets
var embedded embed.FS

// Assets has the grid's modules and style sheets.
var Assets, _ = fs.Sub(embedded, "assets") // fails only for an invalid name

// The limits of one request.
const (
	mostMessageBytes = 1 << 20
	mostRows         = 1000
	mostColumns      = 500
	mostCopiedCells  = 1_000_000
	mostCopiedBytes  = 32 << 20
	mostCellBytes    = 1000
)

// request is a message from the grid. Its type is "view", "more" or "copy".
type request struct {
	Type string `json:"type"`
	// ID comes back with the answer.
	ID int64 `json:"id"`
	// Until is the number of the last frame that the grid is ready for. A "view" is answered in any case.
	Until int64 `json:"until"`

	Query query `json:"query"`
	// First counts from the last row if FromEnd is set.
	First   int64    `json:"first"`
	Count   int64    `json:"count"`
	FromEnd bool     `json:"fromEnd"`
	Columns []string `json:"columns"`
	// Header puts the names above the copied cells.
	Header bool `json:"header"`
}

// query says which rows there are, and in which order.
type query struct {
	Sorts []sortKey `json:"sorts"`
	// Filters has what was typed under each column, and Search what any column may match.
	Filters map[string]string `json:"filters"`
	Search  string            `json:"search"`
	// Zone is the one in which times are shown and typed.
	Zone string `json:"zone"`
	// The nodes of a hierarchy are open down to OpenDepth, except that it is the reverse for the row keys of Toggled.
	OpenDepth int32    `json:"openDepth"`
	Toggled   []string `json:"toggled"`
}

type sortKey struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending"`
}

// schema is the first message of a session.
type schema struct {
	Type    string    `json:"type"`
	Columns []heading `json:"columns"`
	Live    bool      `json:"live"`
	Tree    bool      `json:"tree"`
	// Streaming says that the number of rows now is no guide to the room that they will need.
	Streaming bool `json:"streaming"`
	// RollupKeys has the key that each depth after the first adds.
	RollupKeys []string `json:"rollupKeys,omitempty"`
	// Hints is the attribute that layout_hints sets.
	Hints string `json:"hints"`
}

type heading struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Kind     kind   `json:"kind"`
	Sortable bool   `json:"sortable"`
}

// frame has some rows from one cycle. Values and row keys are text, as JavaScript's numbers have only 53 bits.
type frame struct {
	Type   string `json:"type"`
	ID     int64  `json:"id"`
	Number int64  `json:"number"`
	First  int64  `json:"first"`
	// Total counts the rows before filtering.
	Size    int              `json:"size"`
	Total   int              `json:"total"`
	Zone    string           `json:"zone"`
	Keys    []string         `json:"keys"`
	Columns map[string]cells `json:"columns"`
	Colours []colours        `json:"colours,omitempty"`
	// Depths and Children are set for a hierarchy.
	Depths   []int32 `json:"depths,omitempty"`
	Children []int64 `json:"children,omitempty"`
	// Problems says, by column, why a filter was left out.
	Problems map[string]string `json:"problems,omitempty"`
}

type cells struct {
	// Values has a string or nil for each row, and so has Formatted if the column has patterns.
	Values    []any     `json:"values"`
	Formatted []any     `json:"formatted,omitempty"`
	Colours   []colours `json:"colours,omitempty"`
}

// colours are of the background and the text, as #rrggbb or empty.
type colours [2]string

// notice is an "error", or the "copied" text. ID is that of the request.
type notice struct {
	Type  string `json:"type"`
	ID    int64  `json:"id"`
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
}
