package jsonl

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/goccy/go-json/jsontext"

	"deephavengo/connect/files"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
)

var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`) })

// standard makes JSON of a line as Python's json module writes it, with a bare NaN or Infinity, and drops the byte
// order mark of a file that was joined to another.
func standard(line string) string {
	if line = strings.TrimPrefix(line, "\uFEFF"); !strings.Contains(line, "NaN") && !strings.Contains(line, "Infinity") {
		return line
	}
	return stringOrNonFinite().ReplaceAllStringFunc(line, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return `"` + found + `"`
	})
}

// asLines returns the text with a row on each line, if its lines end with a bare CR or it is one array of rows.
func asLines(ctx *exec.Context, all string) (string, error) {
	if !strings.Contains(all, "\n") {
		all = strings.ReplaceAll(all, "\r", "\n")
	}
	if !strings.HasPrefix(strings.TrimSpace(all), "[") {
		return all, nil
	}
	var lines strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(standard(all)))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		var row jsontext.Value
		row, err = decoder.ReadValue()
		lines.WriteString(strings.ReplaceAll(string(row), "\n", " ") + "\n")
		err = cmp.Or(err, ctx.Err())
	}
	if err != nil {
		return "", files.Blame(err)
	}
	_, _ = decoder.ReadToken() // the bracket that was seen
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return "", fault.Input("line 1: %w", errNoObject)
	}
	return lines.String(), nil
}
