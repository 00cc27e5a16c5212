package codec

import (
	"strconv"
	"time"

	"deephavengo/connect/jsonl"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// JSONEncoder writes an object with each column at its path of keys. A path beyond the columns' gets the time of
// sending, as a string of nanoseconds since the epoch.
func JSONEncoder(names []string, paths [][]string, outputNulls bool) (*Encoder, error) {
	root := new(field)
	for c, path := range paths {
		f, clash := root, len(path) == 0 || len(path) > MostNesting
		for _, key := range path {
			f = f.child(key)
			clash = clash || f.columns != nil
		}
		if clash || f.children != nil {
			return nil, fault.Input("the JSON field %q clashes with another, or is nested more than %d deep", path, MostNesting)
		}
		f.columns = []int{c}
	}
	return &Encoder{names, func(s *vec.Scratch, vectors []vec.Vector) Appender {
		w := objectWriter{vectors: vectors, outputNulls: outputNulls}
		for _, v := range vectors {
			w.values = append(w.values, jsonl.Appender(s, v))
		}
		now := strconv.Quote(strconv.FormatInt(time.Now().UnixNano(), 10))
		w.values = append(w.values, func(text []byte, _ int) []byte { return append(text, now...) })
		return func(payload []byte, row int) ([]byte, error) { return w.object(payload, root, row), nil }
	}}, nil
}

type objectWriter struct {
	vectors     []vec.Vector
	values      []func(text []byte, row int) []byte
	outputNulls bool
}

func (w *objectWriter) object(text []byte, f *field, row int) []byte {
	text = append(text, '{')
	start := len(text)
	for _, child := range f.guesses {
		if c := child.columns; !w.outputNulls && c != nil && c[0] < len(w.vectors) && isNull(w.vectors[c[0]], row) {
			continue
		}
		if len(text) > start {
			text = append(text, ',')
		}
		if text = append(text, child.label...); child.columns == nil {
			text = w.object(text, child, row)
		} else {
			text = w.values[child.columns[0]](text, row)
		}
	}
	return append(text, '}')
}
