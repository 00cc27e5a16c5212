package codec

import (
	"strconv"
	"time"

	"deephavengo/connect/jsonl"
	"deephavengo/connect/jsonscan"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

// JSONEncoder writes an object with each column at its path of keys. A path beyond the columns' gets the time of
// sending, as a string of nanoseconds since the epoch.
func JSONEncoder(names []string, paths [][]string, outputNulls bool) (*Encoder, error) {
	root := new(jsonscan.Field)
	for c, path := range paths {
		f, clash := root, len(path) == 0 || len(path) > MostNesting
		for _, key := range path {
			f = f.Child(key)
			clash = clash || f.Columns != nil
		}
		if clash || f.Ordered != nil {
			return nil, fault.Input("the JSON field %q clashes with another, or is nested more than %d deep", path, MostNesting)
		}
		f.Columns = []int{c}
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

func (w *objectWriter) object(text []byte, f *jsonscan.Field, row int) []byte {
	text = append(text, '{')
	start := len(text)
	for _, child := range f.Ordered {
		if c := child.Columns; !w.outputNulls && c != nil && c[0] < len(w.vectors) && isNull(w.vectors[c[0]], row) {
			continue
		}
		if len(text) > start {
			text = append(text, ',')
		}
		if text = append(text, child.Label...); child.Columns == nil {
			text = w.object(text, child, row)
		} else {
			text = w.values[child.Columns[0]](text, row)
		}
	}
	return append(text, '}')
}
