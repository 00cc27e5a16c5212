package codec

import (
	"errors"
	"fmt"
	"strings"

	"deephavengo/connect/jsonscan"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

var (
	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
	errNoContainer = errors.New("expected a JSON object")
)

// JSONDecoder reads each column from a path: a key of the top object or, if it starts with a slash, a JSON pointer.
// A value that is missing is null.
func JSONDecoder(columns Columns, paths []string) (*Decoder, error) {
	root, converters, pointers := new(jsonscan.Field), make([]jsonscan.Converter, len(paths)), false
	for c, path := range paths {
		if converters[c] = jsonscan.ConverterFor(columns.Types[c]); converters[c] == nil {
			return nil, fault.Input("column %s: JSON cannot be read as %v", columns.Names[c], columns.Types[c])
		}
		f := root
		if pointer, isPointer := strings.CutPrefix(path, "/"); isPointer {
			for key := range strings.SplitSeq(pointer, "/") {
				f, pointers = f.Child(pointerEscapes.Replace(key)), true
			}
		} else {
			f = f.Child(path)
		}
		f.Columns = append(f.Columns, c)
	}
	return &Decoder{columns, func(s *vec.Scratch, payloads [][]byte, reject Reject) []vec.Vector {
		sc := jsonscan.Scanner{Scratch: s, MostNesting: MostNesting, Cells: make([][]string, len(paths))}
		for c := range sc.Cells {
			sc.Cells[c] = vec.Values[string](s.Nulls(dtype.String, len(payloads)))
		}
		for row, payload := range payloads {
			if payload == nil {
				continue
			}
			sc.Row = row
			if err := sc.Document(strings.TrimPrefix(textOf(payload), "\uFEFF"), root); err != nil {
				reject(row, err)
			} else if first := sc.Text[sc.Space(0)]; first != '{' && first != 'n' && (first != '[' || !pointers) {
				reject(row, errNoContainer)
			}
		}
		vectors := make([]vec.Vector, len(paths))
		for c, convert := range converters {
			vectors[c] = convert(s, sc.Cells[c], func(row int) {
				reject(row, fmt.Errorf("column %s: %.40q is not of the type %v", columns.Names[c], sc.Cells[c][row], columns.Types[c]))
			})
		}
		return vectors
	}}, nil
}
