package library

import (
	"cmp"

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/formula/expr"
)

// yearMonth is a month, by its first day.
type yearMonth struct{ first chrono.Date }

func (m yearMonth) String() string {
	date := chrono.AppendDate(nil, m.first)
	return string(date[:len(date)-len("-01")])
}

// Spelled lets the value be exported as its text.
func (yearMonth) Spelled() {}

// CompareTo implements vec.Ordered.
func (m yearMonth) CompareTo(other any) (int, bool) {
	o, ok := other.(yearMonth)
	if !ok {
		return 0, false
	}
	return cmp.Compare(m.first, o.first), true
}

func asYearMonth(first chrono.Date, err error) (yearMonth, error) { return yearMonth{first}, err }

func yearMonthFunctions() []signature {
	t := typeOf[yearMonth]()
	return []signature{
		try2("YearMonth.of", "A month of a year.", func(year, month int32) (yearMonth, error) {
			return asYearMonth(chrono.DateOf(int64(year), int64(month), 1))
		}),
		try1("YearMonth.from", "", func(d chrono.Date) (yearMonth, error) { return asYearMonth(chrono.DateOfDays(monthStart(d, 0))) }),
		viaPart("YearMonth.from", "YearMonth.from", "toLocalDate", oneZoned, t), viaPart("YearMonth.from", "YearMonth.from", "toLocalDate", oneDateTime, t),
		try2(".plusMonths", "", func(m yearMonth, count int64) (yearMonth, error) { return asYearMonth(m.first.Plus(count, 0)) }),
		macro(".minusMonths", "", types(t, dtype.Long), t, func(b *expr.Builder, args []*expr.Node) *expr.Node {
			return call(b, ".plusMonths", args[0], call(b, "-", args[1]))
		}),
		try2(".atDay", "", func(m yearMonth, day int32) (chrono.Date, error) {
			return chrono.DateOf(int64(yearOf(m.first)), int64(monthOf(m.first)), int64(day))
		}),
		try1(".atEndOfMonth", "", func(m yearMonth) (chrono.Date, error) { return chrono.DateOfDays(monthStart(m.first, 1) - 1) }),
		fn1(".lengthOfMonth", "", func(m yearMonth) int32 { return int32(monthStart(m.first, 1) - int64(m.first)) }),
		fn1(".getYear", "", func(m yearMonth) int32 { return yearOf(m.first) }),
		fn1(".getMonthValue", "", func(m yearMonth) int32 { return monthOf(m.first) }),
	}
}
