package view

import (
	"fmt"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/printf"
	"deephavengo/engine/vec"
)

// speller returns a value as text, or nil if its pattern does not suit the value.
type speller func(value any) any

func (e excerpt) colours(name string) []colours {
	formats, found := e.values[name+styleSuffix]
	if !found || formats.Type != dtype.Long {
		return nil
	}
	all := make([]colours, formats.Len())
	for i, format := range vec.Values[int64](formats) {
		all[i] = colours{colour(format >> 32), colour(format)}
	}
	return all
}

// colour reads one half of a format: 24 bits of red, green and blue, under a bit that says whether they are set.
func colour(half int64) string {
	if half&(1<<24) == 0 {
		return ""
	}
	return fmt.Sprintf("#%06x", half&(1<<24-1))
}

// formatted has nil where there is no usable pattern, and the grid then shows the plain value.
func (e excerpt) formatted(name string, zone *time.Location) []any {
	values, suffix, compile := e.values[name], numberSuffix, numberSpeller
	if k := kindOf(values.Type); k != integerKind && k != floatKind && k != decimalKind {
		suffix, compile = dateSuffix, func(pattern string) speller { return timeSpeller(pattern, values.Type, zone) }
	}
	patterns, found := e.values[name+suffix]
	if !found {
		patterns, found = e.values[wholeRow+suffix]
	}
	if !found {
		return nil
	}
	texts, spellers := make([]any, values.Len()), map[string]speller{}
	for i := range texts {
		pattern, isText := patterns.Get(i).(string)
		if !isText || len(pattern) > mostCellBytes {
			continue
		}
		if _, known := spellers[pattern]; !known {
			spellers[pattern] = compile(pattern)
		}
		if spell := spellers[pattern]; spell != nil {
			texts[i] = spell(values.Get(i))
		}
	}
	return texts
}

func numberSpeller(pattern string) speller {
	p, err := printf.ParseDecimalPattern(pattern)
	if err != nil {
		return nil
	}
	return func(value any) any {
		switch x := value.(type) {
		case int8:
			return string(p.AppendLong(nil, int64(x)))
		case int16:
			return string(p.AppendLong(nil, int64(x)))
		case int32:
			return string(p.AppendLong(nil, int64(x)))
		case int64:
			return string(p.AppendLong(nil, x))
		case float32:
			return string(p.AppendDouble(nil, float64(x)))
		case float64:
			return string(p.AppendDouble(nil, x))
		case dtype.Decimal:
			if x.Unscaled.BitLen() < 50 && -20 < x.Scale && x.Scale < 20 { // a double has all of its digits
				near, _ := x.Rat().Float64()
				return string(p.AppendDouble(nil, near))
			}
		}
		return nil
	}
}

func timeSpeller(pattern string, of *dtype.Type, zone *time.Location) speller {
	isZoned := of == dtype.Instant || of == dtype.ZonedDateTime
	p, err := chrono.NewPattern(pattern)
	if err != nil || p.Check(isZoned || of == dtype.LocalDate, isZoned || of == dtype.LocalTime, isZoned) != nil {
		return nil
	}
	return func(value any) any {
		var local chrono.DateTime
		var zoned time.Time
		switch {
		case value == nil:
			return nil
		case of == dtype.LocalDate:
			local.Date = chrono.Date(value.(int32))
		case of == dtype.LocalTime:
			local.Clock = chrono.Clock(value.(int64))
		case of == dtype.Instant:
			zoned = time.Unix(0, value.(int64)).In(zone)
		case of == dtype.ZonedDateTime:
			zoned = value.(time.Time)
		default:
			return nil
		}
		if isZoned {
			local = chrono.Local(zoned)
		}
		return string(p.Append(nil, local, zoned))
	}
}
