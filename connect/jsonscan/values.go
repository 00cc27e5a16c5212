package jsonscan

import (
	"slices"
	"strconv"
	"strings"

	"deephavengo/connect/cells"
	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/vec"
)

// Converter turns the cells that a scanner found into values, and reports each that does not fit.
type Converter func(s *vec.Scratch, texts []string, misfit func(row int)) vec.Vector

// chunkParser reads all cells in one usual spelling, or returns the index of one that has another.
type chunkParser = func(s *vec.Scratch, texts []string) (vec.Vector, int)

var (
	style     = cells.Style{Decimal: "."}
	parseLong = style.Declared(dtype.Long)[0].Parse
)

// Reading is ConverterFor for callers that stop at the first misfit.
func Reading(t *dtype.Type) (_ cells.Reading, ok bool) {
	convert := ConverterFor(t)
	return cells.Reading{Type: t, Parse: func(s *vec.Scratch, texts []string) (vec.Vector, int) {
		bad := len(texts)
		if values := convert(s, texts, func(row int) { bad = min(bad, row) }); bad == len(texts) {
			return values, -1
		}
		return vec.Vector{}, bad
	}}, convert != nil
}

// ConverterFor returns nil if JSON has no form for the type.
func ConverterFor(t *dtype.Type) Converter {
	if t.IsArray() {
		return arrayConverter(t)
	}
	readings := style.Declared(t)
	if t == dtype.Instant || t == dtype.LocalDate { // only ISO 8601: a stream cannot settle what 03/04/2024 means
		readings = slices.DeleteFunc(style.Inferred(), func(r cells.Reading) bool { return r.Type != t })
	}
	if len(readings) == 0 {
		return nil
	}
	parsers := []chunkParser{readings[0].Parse}
	switch {
	case t == dtype.Instant:
		parsers = append(parsers, parseEpochs, respelled(parseLong, zonedAsNanos))
	case t == dtype.Bool:
		parsers = append(parsers, respelled(parsers[0], digitAsBool))
	case t.IsIntegral() || t == dtype.BigInteger:
		parsers = append(parsers, respelled(parsers[0], withoutFraction))
	}
	return func(s *vec.Scratch, texts []string, misfit func(int)) vec.Vector {
		if v, ok := parseAny(s, parsers, texts); ok {
			v.Type = t
			return v
		}
		values := s.Nulls(t, len(texts))
		for row := range texts {
			mark := s.Mark()
			if v, ok := parseAny(s, parsers, texts[row:row+1]); ok {
				vec.Copy(values.Slice(row, row+1), v)
			} else {
				misfit(row)
			}
			s.Rewind(mark)
		}
		return values
	}
}

func parseAny(s *vec.Scratch, parsers []chunkParser, texts []string) (vec.Vector, bool) {
	for _, parse := range parsers {
		if v, bad := parse(s, texts); bad < 0 {
			return v, true
		}
	}
	return vec.Vector{}, false
}

func respelled(parse chunkParser, respell func(text string) (string, bool)) chunkParser {
	return func(s *vec.Scratch, texts []string) (vec.Vector, int) {
		usual := vec.Take[string](s, len(texts))
		for row, text := range texts {
			ok := text == ""
			if usual[row] = text; !ok {
				usual[row], ok = respell(text)
			}
			if !ok {
				return vec.Vector{}, row
			}
		}
		return parse(s, usual)
	}
}

func digitAsBool(text string) (string, bool) {
	return strconv.FormatBool(text == "1"), text == "0" || text == "1"
}

// withoutFraction takes whole numbers such as 12.0 and 1e3.
func withoutFraction(text string) (string, bool) {
	const longest = 64
	if len(text) > longest {
		return "", false
	}
	d, err := decimal.Parse(text)
	if err != nil || d.Scale < -longest || d.Scale > longest {
		return "", false
	}
	exact := d.Rat()
	return exact.Num().String(), exact.IsInt()
}

func zonedAsNanos(text string) (string, bool) {
	nanos, err := chrono.ParseInstant(text)
	return strconv.FormatInt(int64(nanos), 10), err == nil
}

// parseEpochs reads whole numbers as seconds, milliseconds, microseconds or nanoseconds: the coarsest of those that
// gives a time within the range of an instant.
func parseEpochs(s *vec.Scratch, texts []string) (vec.Vector, int) {
	v, bad := parseLong(s, texts)
	if bad < 0 {
		const limit = (1<<63 - 1) / 1000
		values := vec.Values[int64](v)
		for row, n := range values {
			for steps := 0; steps < 3 && -limit <= n && n <= limit; steps++ {
				n *= 1000
			}
			values[row] = n
		}
	}
	return v, bad
}

func arrayConverter(t *dtype.Type) Converter {
	convert := ConverterFor(t.Elem)
	if convert == nil {
		return nil
	}
	return func(s *vec.Scratch, texts []string, misfit func(int)) vec.Vector {
		arrays, elements := s.Nulls(t, len(texts)), []string(nil)
		for row, text := range texts {
			if dtype.IsNullString(text) {
				continue
			}
			mark, fits := s.Mark(), false
			if elements, fits = split(s, text, elements[:0]); fits {
				arrays.Set(row, convert(s, elements, func(int) { fits = false }).Clone())
			}
			if s.Rewind(mark); !fits {
				misfit(row)
			}
		}
		return arrays
	}
}

const mostArrayNesting = 200

// split appends the cells of an array's elements.
func split(s *vec.Scratch, text string, elements []string) (_ []string, isArray bool) {
	sc := Scanner{Scratch: s, MostNesting: mostArrayNesting}
	if !strings.HasPrefix(text, "[") || sc.Document(text, nil) != nil {
		return elements, false
	}
	for at := sc.Space(1); text[at] != ']'; {
		element, end := sc.Value(at, nil, 0)
		if elements, at = append(elements, element), sc.Space(end); text[at] == ',' {
			at = sc.Space(at + 1)
		}
	}
	return elements, true
}
