// Package chrono holds dates, times and zones as java.time has them, and reads and spells them. Zones come from
// the system's database or, without one, from the copy in the binary.
package chrono

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"time"

	"deephavengo/engine/dtype"
)

// Lengths of time in nanoseconds.
const (
	Second = 1_000_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour

	secondsPerDay = Day / Second
	lastSecond    = math.MaxInt64 / Second // of an Instant
)

type (
	// Instant counts nanoseconds since 1970.
	Instant int64
	// Date counts days since 1970.
	Date int32
	// Clock counts nanoseconds since midnight.
	Clock int64
	// Period is years, months and days.
	Period = dtype.PeriodValue
)

// DateTime is a date and a time without a zone.
type DateTime struct {
	Date  Date
	Clock Clock
}

// The errors of a result that has no value.
var (
	ErrOverflow  = errors.New("the time does not fit in 64 bits of nanoseconds (years 1677 to 2262)")
	ErrDateRange = errors.New("the date is more than five million years away")
)

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(x, by int64) int64 { return x/by + x%by>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(x, by int64) int64 { return x%by + by&(x%by>>63) }

// Product multiplies, and fails where that would wrap.
func Product(a, b int64) (int64, error) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	if high != 0 || low > math.MaxInt64 {
		return 0, ErrOverflow
	}
	return a * b, nil
}

// Sum adds, and fails where that would wrap.
func Sum(a, b int64) (int64, error) {
	if sum := a + b; (a^sum)&(b^sum) >= 0 && sum != dtype.NullLong {
		return sum, nil
	}
	return 0, ErrOverflow
}

// InstantOf drops the zone.
func InstantOf(t time.Time) (Instant, error) {
	if nanos, seconds := t.UnixNano(), t.Unix(); (max(seconds, -seconds) < lastSecond || time.Unix(0, nanos).Equal(t)) && nanos != dtype.NullLong {
		return Instant(nanos), nil
	}
	return 0, ErrOverflow
}

// In adds a zone.
func (t Instant) In(zone *time.Location) time.Time { return time.Unix(0, int64(t)).In(zone) }

// UTC is the date and time in Greenwich.
func (t Instant) UTC() DateTime {
	return DateTime{Date(FloorDiv(int64(t), Day)), Clock(FloorMod(int64(t), Day))}
}

// DateOfDays checks a count of days since 1970.
func DateOfDays(days int64) (Date, error) {
	if days <= math.MinInt32 || days > math.MaxInt32 {
		return 0, ErrDateRange
	}
	return Date(days), nil
}

// The calendar repeats after an era of 400 years. Counting from March puts the leap day last.
const (
	daysPerEra  = 146_097
	daysToEpoch = 719_468 // from March 1 of the year 0
)

// Civil returns the year, and the month and day counted from 1.
func (d Date) Civil() (year, month, day int64) {
	days := int64(d) + daysToEpoch
	era := FloorDiv(days, daysPerEra)
	dayOfEra := uint32(days - era*daysPerEra)
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/(daysPerEra-1)) / 365
	sinceMarch := dayOfEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	months := (5*sinceMarch + 2) / 153
	return 400*era + int64(yearOfEra+months/10), int64((months+2)%12 + 1), int64(sinceMarch - (153*months+2)/5 + 1)
}

// Days counts from 1970 to a date. A month or day outside its range carries over.
func Days(year, month, day int64) int64 {
	months := 12*year + month - 3
	year = FloorDiv(months, 12)
	return 365*year + FloorDiv(year, 4) - FloorDiv(year, 100) + FloorDiv(year, 400) + (153*(months-12*year)+2)/5 + day - 1 - daysToEpoch
}

// MonthLength counts the days of a month.
func MonthLength(year, month int64) int64 { return Days(year, month+1, 1) - Days(year, month, 1) }

// Weekday counts from 1, which is Monday.
func (d Date) Weekday() int32 { return int32(FloorMod(int64(d)+3, 7)) + 1 }

// YearDay counts from 1.
func (d Date) YearDay() int32 {
	year, _, _ := d.Civil()
	return int32(int64(d) - Days(year, 1, 0))
}

// Plus moves by months first, stopping at the end of a shorter month, and then by days.
func (d Date) Plus(months, days int64) (Date, error) {
	if max(months, -months, days, -days) > math.MaxUint32 {
		return 0, ErrDateRange
	}
	if months == 0 {
		return DateOfDays(int64(d) + days)
	}
	year, month, day := d.Civil()
	return DateOfDays(min(Days(year, month+months, day), Days(year, month+months+1, 0)) + days)
}

// MonthsUntil counts whole months.
func (d Date) MonthsUntil(end Date) int64 {
	packed := func(d Date) int64 {
		year, month, day := d.Civil()
		return 32*(12*year+month) + day
	}
	return (packed(end) - packed(d)) / 32
}

// Local returns what a wall clock in t's zone shows.
func Local(t time.Time) DateTime {
	seconds := t.Unix() + Offset(t)
	return DateTime{Date(FloorDiv(seconds, secondsPerDay)), Clock(FloorMod(seconds, secondsPerDay)*Second + int64(t.Nanosecond()))}
}

// In resolves a wall clock as Java does: a repeated time is the earlier one, and a skipped time moves later.
func (t DateTime) In(zone *time.Location) time.Time {
	seconds := int64(t.Date)*secondsPerDay + int64(t.Clock)/Second
	offsetAt := func(seconds int64) int64 { return offsetIn(zone, seconds) }
	offset := offsetAt(seconds - secondsPerDay)
	if later := offsetAt(seconds + secondsPerDay); later != offset && offsetAt(seconds-offset) != offset && offsetAt(seconds-later) == later {
		offset = later
	}
	return time.Unix(seconds-offset, int64(t.Clock)%Second).In(zone)
}

// Like is In for the zone of a time, whose offset it keeps if that is valid.
func (t DateTime) Like(model time.Time) time.Time {
	zone, offset := model.Location(), Offset(model)
	if seconds := int64(t.Date)*secondsPerDay + int64(t.Clock)/Second - offset; offsetIn(zone, seconds) == offset {
		return time.Unix(seconds, int64(t.Clock)%Second).In(zone)
	}
	return t.In(model.Location())
}

// CompareTo implements vec.Ordered.
func (t DateTime) CompareTo(other any) (int, bool) {
	o, ok := other.(DateTime)
	if !ok {
		return 0, false
	}
	return cmp.Or(cmp.Compare(t.Date, o.Date), cmp.Compare(t.Clock, o.Clock)), true
}
