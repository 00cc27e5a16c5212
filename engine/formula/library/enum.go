package library

import (
	"cmp"
	"slices"
)

type enumClass interface{ names() []string }

// enum is a constant of a Java enum, by its ordinal. Go boxes a byte without allocating.
type enum[C enumClass] uint8

func (e enum[C]) String() string {
	var class C
	return class.names()[e]
}

// Spelled lets the value be exported as its text.
func (enum[C]) Spelled() {}

// CompareTo implements vec.Ordered.
func (e enum[C]) CompareTo(other any) (int, bool) {
	o, ok := other.(enum[C])
	if !ok {
		return 0, false
	}
	return cmp.Compare(e, o), true
}

func enumConstants[C enumClass](all map[string]any, prefix string) {
	var class C
	for ordinal, name := range class.names() {
		all[prefix+name] = enum[C](ordinal)
	}
}

// enumMembers defines what every enum of the calendar has.
func enumMembers[C enumClass](doc string) []signature {
	var class C
	t, count := typeOf[enum[C]](), int64(len(class.names()))
	return []signature{
		fn1(".getValue", doc, func(e enum[C]) int32 { return int32(e) + 1 }),
		fn1(".ordinal", "", func(e enum[C]) int32 { return int32(e) }),
		fn1(".name", "", enum[C].String),
		try1(TypeName(t)+".of", "", func(value int32) (enum[C], error) {
			if value < 1 || int64(value) > count {
				return 0, notA(Format(Unbox(value), 0), t)
			}
			return enum[C](value - 1), nil
		}),
		try1(TypeName(t)+".valueOf", "", func(name string) (enum[C], error) {
			if ordinal := slices.Index(class.names(), name); ordinal >= 0 {
				return enum[C](ordinal), nil
			}
			return 0, notA(name, t)
		}),
		fn2(".plus", "", func(e enum[C], n int64) enum[C] { return enum[C]((int64(e) + n%count + count) % count) }),
		fn2(".minus", "", func(e enum[C], n int64) enum[C] { return enum[C]((int64(e) - n%count + count) % count) }),
	}
}

type (
	weekdays      struct{}
	months        struct{}
	units         struct{} // in the order of chrono.Unit
	roundings     struct{} // in the order of decimal.Rounding
	searchChoices struct{}

	dayOfWeek    = enum[weekdays]
	month        = enum[months]
	chronoUnit   = enum[units]
	roundingMode = enum[roundings]
	searchChoice = enum[searchChoices]
)

var (
	weekdayNames = []string{"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"}
	monthNames   = []string{
		"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
	}
)

func (weekdays) names() []string { return weekdayNames }
func (months) names() []string   { return monthNames }

func (units) names() []string {
	return []string{"NANOS", "MICROS", "MILLIS", "SECONDS", "MINUTES", "HOURS", "HALF_DAYS", "DAYS", "WEEKS", "MONTHS", "YEARS"}
}

func (roundings) names() []string {
	return []string{"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"}
}

func (searchChoices) names() []string { return []string{"BS_ANY", "BS_HIGHEST", "BS_LOWEST"} }

const (
	anyEqual searchChoice = iota
	lastEqual
	firstEqual
)
