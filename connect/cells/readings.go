// Package cells reads columns of text as values. A column's type is the first of a list of readings that fits every
// cell, so nothing is lost; where a rival reading fits as well and gives other values, the caller must ask.
package cells

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/vec"
)

// Style settles what text alone may not.
type Style struct {
	// Decimal is "." or ",". If it is empty both are tried, and Likely is believed unless it is empty too.
	Decimal, Likely string
	DayFirst        *bool
	// Zone is for times that name none. Without it they stay text, or are UTC if declared as instants.
	Zone *time.Location
}

// Reading is one way to understand a column's cells.
type Reading struct {
	Type *dtype.Type
	// Parse returns the values of cells, and the index of the first that does not fit, or -1.
	Parse func(s *vec.Scratch, cells []string) (values vec.Vector, bad int)
	// Assumes is the choice that the reading stands for, if there is one to make.
	Assumes Choice
	// Rival makes the other choice.
	Rival *Reading
}

// Choice is an answer to a question of style.
type Choice uint8

// The choices. Opposites differ in the lowest bit.
const (
	DecimalPoint Choice = iota + 2
	DecimalComma
	MonthFirst
	DayFirst
)

// Opposite returns the other answer.
func (c Choice) Opposite() Choice { return c ^ 1 }

// With returns the style that makes the choice.
func (style Style) With(c Choice) Style {
	if c < MonthFirst {
		style.Decimal = ".,"[c&1:][:1]
	} else {
		style.DayFirst = new(c == DayFirst)
	}
	return style
}

// Inferred lists the readings that are tried, narrowest first. The first and the last are text.
func (style Style) Inferred() []Reading {
	var p plain
	return slices.Concat(
		[]Reading{{Type: dtype.String, Parse: onlyMissing}, each(dtype.Bool, parseBool)},
		style.numbers(integers[int32](dtype.Int, p), integers[int64](dtype.Long, p), each(dtype.BigInteger, p.bigInteger),
			each(dtype.Double, p.double), each(dtype.BigDecimal, p.longDecimal)),
		[]Reading{each(dtype.Instant, isoInstant), each(dtype.LocalDate, isoDate)},
		style.dated(func(c calendar) Reading { return each(dtype.LocalDate, c.date) }),
		style.dated(func(c calendar) Reading { return each(dtype.Instant, c.instant) }),
		[]Reading{each(dtype.LocalTime, fullTime), each(dtype.Duration, duration), each(dtype.Char, parseChar), text},
	)
}

// Declared lists the ways to read a type that the user chose. It is empty if text cannot be read so.
func (style Style) Declared(t *dtype.Type) []Reading {
	p := plain{declared: true}
	if style.Zone == nil {
		style.Zone = time.UTC
	}
	switch t {
	case dtype.LocalDate:
		return style.dated(func(c calendar) Reading { return each(t, c.date) })
	case dtype.Instant:
		return style.dated(func(c calendar) Reading { return each(t, c.instant) })
	}
	for _, r := range []Reading{
		integers[int8](dtype.Byte, p), integers[int16](dtype.Short, p), integers[int32](dtype.Int, p), integers[int64](dtype.Long, p),
		each(dtype.BigInteger, p.bigInteger), each(dtype.Float, p.float), each(dtype.Double, p.double), each(dtype.BigDecimal, p.decimal),
	} {
		if r.Type == t {
			return style.numbers(r)
		}
	}
	others := []Reading{
		each(dtype.Bool, parseBool), each(dtype.Char, parseChar), each(dtype.LocalTime, localTime), each(dtype.Duration, duration),
		boxed(dtype.Period, chrono.ParsePeriod), boxed(dtype.ZonedDateTime, chrono.ParseZoned), text,
	}
	return slices.DeleteFunc(others, func(r Reading) bool { return r.Type != t })
}

// numbers lists plain readings, widest last, and then their written forms.
func (style Style) numbers(plain ...Reading) (all []Reading) {
	widest := plain[len(plain)-1]
	if len(plain) > 1 { // the rival of inferred numbers is a double, which is quicker than the decimal after it
		widest = plain[len(plain)-2]
	}
	point, comma := written(widest, '.'), written(widest, ',')
	add := func(r Reading, assumes Choice, rival *Reading) {
		if style.Decimal == "" && style.Likely != "." {
			r.Assumes, r.Rival = assumes, rival
		}
		all = append(all, r)
	}
	for _, r := range plain {
		switch fractional := r.Type.IsFloating() || r.Type == dtype.BigDecimal; {
		case !fractional || style.Decimal == "." || style.Decimal == "" && style.Likely != ",":
			all = append(all, r)
		case style.Decimal == "":
			add(r, DecimalPoint, &comma)
		}
	}
	for _, r := range plain {
		if style.Decimal != "," {
			add(written(r, '.'), DecimalPoint, &comma)
		}
	}
	for _, r := range plain {
		if style.Decimal != "." {
			add(written(r, ','), DecimalComma, &point)
		}
	}
	return all
}

func (style Style) dated(reading func(calendar) Reading) []Reading {
	if style.DayFirst != nil {
		return []Reading{reading(calendar{*style.DayFirst, style.Zone})}
	}
	monthFirst, dayFirst := reading(calendar{false, style.Zone}), reading(calendar{true, style.Zone})
	both := []Reading{monthFirst, dayFirst}
	both[0].Assumes, both[0].Rival, both[1].Assumes, both[1].Rival = MonthFirst, &dayFirst, DayFirst, &monthFirst
	return both
}

// Fit returns the cells as the first reading that fits them all reads them, or false if none does.
func Fit(s *vec.Scratch, readings []Reading, cells []string) (vec.Vector, bool) {
	for _, r := range readings {
		if values, bad := r.Parse(s, cells); bad < 0 {
			return values, true
		}
	}
	return vec.Vector{}, false
}

// isMissing recognises what R, databases and spreadsheets write for null. In a column of text it is text.
func isMissing(cell string) bool {
	switch cell {
	case "NA", "N/A", "n/a", "#N/A", "null", "NULL", `\N`:
		return true
	}
	return false
}

// IsBlank reports whether a cell says nothing of its column's type.
func IsBlank(cell string) bool { return cell == "" || isMissing(cell) }

// each makes a reading of a function for one cell that is not empty.
func each[T any](t *dtype.Type, parse func(cell string) (T, bool)) Reading {
	return Reading{Type: t, Parse: func(s *vec.Scratch, cells []string) (vec.Vector, int) {
		values, null, noNulls := vec.Take[T](s, len(cells)), dtype.Null[T](), true
		for i, cell := range cells {
			ok := false
			if cell != "" {
				values[i], ok = parse(cell)
			}
			if !ok {
				if cell != "" && (t == dtype.Char || !isMissing(cell)) {
					return vec.Vector{}, i
				}
				values[i], noNulls = null, false
			}
		}
		v := vec.Of(t, values)
		v.NoNulls = noNulls
		return v, -1
	}}
}

func boxed[T any](t *dtype.Type, parse func(cell string) (T, error)) Reading {
	return each(t, func(cell string) (any, bool) {
		value, err := parse(cell)
		return value, err == nil
	})
}

var text = Reading{Type: dtype.String, Parse: func(_ *vec.Scratch, cells []string) (vec.Vector, int) {
	return vec.Of(dtype.String, cells), -1
}}

func onlyMissing(_ *vec.Scratch, cells []string) (vec.Vector, int) {
	return vec.Of(dtype.String, cells), slices.IndexFunc(cells, func(cell string) bool { return !IsBlank(cell) })
}

func integers[T int8 | int16 | int32 | int64](t *dtype.Type, p plain) Reading {
	null := dtype.Null[T]()
	return each(t, func(cell string) (T, bool) {
		n, ok := p.integer(cell)
		return T(n), ok && int64(T(n)) == n && T(n) != null
	})
}

func parseBool(cell string) (int8, bool) {
	if strings.EqualFold(cell, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(cell, "false")
}

func parseChar(cell string) (uint16, bool) {
	r, size := utf8.DecodeRuneInString(cell)
	return uint16(r), size == len(cell) && r < rune(dtype.NullChar)
}
