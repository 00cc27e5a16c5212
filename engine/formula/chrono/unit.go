package chrono

import (
	"errors"
	"time"
)

// Unit is Java's ChronoUnit.
type Unit uint8

// The units.
const (
	Nanos Unit = iota
	Micros
	Millis
	Seconds
	Minutes
	Hours
	HalfDays
	WholeDays
	Weeks
	Months
	Years
)

// ErrUnit says that a unit is too long or too short for a kind of time.
var ErrUnit = errors.New("this kind of time does not support that unit")

var unitLengths = [...]int64{1, 1e3, 1e6, Second, Minute, Hour, Day / 2, Day, 7 * Day, 365.2425 * Day / 12, 365.2425 * Day}

// Length is in nanoseconds, and an average for months and years.
func (u Unit) Length() int64 { return unitLengths[u] }

// Plus moves by a count of units.
func (t DateTime) Plus(count int64, unit Unit) (DateTime, error) {
	var months, days int64
	var err error
	switch unit {
	case Years:
		months, err = Product(count, 12)
	case Months:
		months = count
	case Weeks:
		days, err = Product(count, 7)
	default:
		perDay := Day / unit.Length()
		nanos := int64(t.Clock) + count%perDay*unit.Length()
		days, t.Clock = count/perDay+FloorDiv(nanos, Day), Clock(FloorMod(nanos, Day))
	}
	if err != nil {
		return t, ErrDateRange
	}
	t.Date, err = t.Date.Plus(months, days)
	return t, err
}

// Until counts whole units.
func (t DateTime) Until(end DateTime, unit Unit) (int64, error) {
	nanos := int64(end.Clock - t.Clock)
	if end.Date > t.Date && nanos < 0 {
		end.Date, nanos = end.Date-1, nanos+Day
	} else if end.Date < t.Date && nanos > 0 {
		end.Date, nanos = end.Date+1, nanos-Day
	}
	days := int64(end.Date) - int64(t.Date)
	switch unit {
	case Years:
		return t.Date.MonthsUntil(end.Date) / 12, nil
	case Months:
		return t.Date.MonthsUntil(end.Date), nil
	case Weeks:
		return days / 7, nil
	}
	whole, err := Product(days, Day/unit.Length())
	if err != nil {
		return 0, err
	}
	return Sum(whole, nanos/unit.Length())
}

// Move adds days and longer units on the wall clock, and shorter ones as elapsed time.
func Move(t time.Time, count int64, unit Unit) (time.Time, error) {
	if unit < WholeDays {
		if nanos, err := Product(count, unit.Length()); err == nil && max(t.Unix(), -t.Unix()) < lastSecond {
			return t.Add(time.Duration(nanos)), nil
		}
		moved, err := Local(t.UTC()).Plus(count, unit)
		return moved.In(time.UTC).In(t.Location()), err
	}
	moved, err := Local(t).Plus(count, unit)
	return moved.Like(t), err
}

// Between counts the units that Move would add.
func Between(start, end time.Time, unit Unit) (int64, error) {
	if unit < WholeDays {
		start = start.UTC()
	}
	return Local(start).Until(Local(end.In(start.Location())), unit)
}
