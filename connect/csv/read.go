// Package csv reads and writes delimited text. A column gets the narrowest type that holds every one of its cells without loss;
// where a file can be read in two ways, the error names the line and the option that settles it.
package csv

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Options has the names of the arguments of Python's read_csv. Its zero value reads an ordinary file.
type Options struct {
	// Names and Types are the argument header. They apply by name if the file has all the names, else by position.
	Names []string      `json:"-"`
	Types []*dtype.Type `json:"-"`

	Headless            bool `json:"headless"`
	HeaderRow           int  `json:"header_row"`
	SkipRows            int  `json:"skip_rows"`
	NumRows             *int `json:"num_rows"`
	IgnoreEmptyLines    bool `json:"ignore_empty_lines"`
	AllowMissingColumns bool `json:"allow_missing_columns"`
	IgnoreExcessColumns bool `json:"ignore_excess_columns"`
	// Delimiter and Decimal are found from the file when they are empty.
	Delimiter string `json:"delimiter"`
	Decimal   string `json:"decimal"`
	Quote     string `json:"quote"`
	// KeepSpaces keeps the spaces around a cell without quotes, and Trim drops those inside quotes.
	KeepSpaces bool     `json:"keep_spaces"`
	Trim       bool     `json:"trim"`
	NullValues []string `json:"null_values"`
	DayFirst   *bool    `json:"day_first"`
	TimeZone   string   `json:"time_zone"`
	Encoding   string   `json:"encoding"`
	// Label stands for the path in messages.
	Label    string          `json:"label"`
	Progress *files.Progress `json:"-"`
}

// Read loads a file into a static table. The warnings are about guesses that the file's author may not have meant.
func Read(ctx *exec.Context, path string, options Options) (t *table.Table, warnings []string, err error) {
	label := cmp.Or(options.Label, path)
	loaded, text, err := load(ctx, path, options)
	if err == nil {
		defer loaded.Free()
		t, warnings, err = Parse(ctx, text, options, table.Describe("read_csv", label))
	}
	if errors.Is(err, fault.ErrInput) {
		err = fmt.Errorf("cannot read %s as CSV: %w", label, err)
	}
	return t, warnings, err
}

// Parse is Read for text in memory.
func Parse(ctx *exec.Context, text string, options Options, plan *table.Plan) (*table.Table, []string, error) {
	f := newFile(text, options)
	if err := f.prepare(ctx); err != nil {
		return nil, nil, err
	}
	columns, err := f.readColumns(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := f.review(ctx, columns); err != nil {
		mem.ReleaseAll(columns)
		return nil, nil, err
	}
	kept := len(columns)
	for kept > len(columns)-f.unnamedTail && isEmpty(columns[kept-1]) { // a delimiter at the end of each line
		kept--
	}
	mem.ReleaseAll(columns[kept:])
	return table.Flat(f.rows, table.Legalize(f.names[:kept]), columns[:kept], plan), f.warnings, nil
}

func isEmpty(c column.Column) bool {
	dict := c.(*column.Packed).Vector().Dict
	return dict != nil && (dict.Len() == 0 || dict.Len() == 1 && dict.At(0) == "")
}

// prepare finds the header and the rows.
func (f *file) prepare(ctx *exec.Context) (err error) {
	if err := f.check(); err != nil {
		return err
	}
	f.style = cells.Style{Decimal: f.Decimal, DayFirst: f.DayFirst}
	if f.TimeZone != "" {
		if f.style.Zone, err = chrono.ParseZone(f.TimeZone); err != nil {
			return fault.Input("%w", err)
		}
	}
	if at, err := files.FindInvalid(ctx, f.text); err != nil {
		return err
	} else if at >= 0 {
		return f.errorAt(at, `the text is not UTF-8; pass its encoding, such as encoding="windows-1252"`)
	}
	s := vec.NewScratch(ctx)
	defer s.Close()
	start, err := f.readHeader(s)
	if err != nil {
		return err
	}
	if len(f.names) == 1 && !f.exact { // blank lines at the end are no nulls
		f.text = f.text[:max(start, len(strings.TrimRight(f.text, "\r\n")))]
	}
	return f.cutBlocks(ctx, start)
}

func (o Options) check() error {
	for _, mark := range []string{o.Delimiter, o.Quote} {
		if len(mark) > 1 || mark == "\n" || mark == "\r" || !utf8.ValidString(mark) {
			return fault.Input("a delimiter or quote must be one ASCII character other than a line break, not %q", mark)
		}
	}
	switch {
	case o.Delimiter != "" && o.Delimiter[0] == o.quote():
		return fault.Input("the delimiter and the quote must differ")
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return fault.Input(`decimal must be "." or ",", not %q`, o.Decimal)
	case o.HeaderRow < 0 || o.SkipRows < 0 || o.NumRows != nil && *o.NumRows < 0:
		return fault.Input("header_row, skip_rows and num_rows cannot be negative")
	case o.Headless && o.HeaderRow > 0:
		return fault.Input("a headless file has no header_row; use skip_rows")
	}
	return nil
}

func (o Options) quote() byte { return (o.Quote + `"`)[0] }
