package chrono

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// wholeMatch compiles a regular expression when it is first needed, to keep start-up short.
func wholeMatch(source string) func(text string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + source + `)$`) })
	return func(text string) []string { return compiled().FindStringSubmatch(text) }
}

// unreadable spells itself only when asked, which the quiet parsers never do.
type unreadable struct{ text, kind string }

func (u unreadable) Error() string { return fmt.Sprintf("%.100q cannot be read as %s", u.text, u.kind) }

// notA copies the text, which may be borrowed.
func notA(text, kind string) error {
	return unreadable{strings.Clone(text[:min(len(text), 400)]), kind}
}

// cursor reads a text from the left. After a mismatch it stays failed.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) done() bool { return !c.failed && c.rest == "" }

// accept skips one of two bytes.
func (c *cursor) accept(a, b byte) bool {
	found := c.rest != "" && (c.rest[0] == a || c.rest[0] == b)
	if found {
		c.rest = c.rest[1:]
	}
	return found
}

func (c *cursor) expect(b byte) { c.failed = !c.accept(b, b) || c.failed }

func (c *cursor) number(fewest, most int) (value int64) {
	n := 0
	for ; n < min(most, len(c.rest)) && c.rest[n]-'0' <= 9; n++ {
		value = 10*value + int64(c.rest[n]-'0')
	}
	c.rest, c.failed = c.rest[n:], c.failed || n < fewest
	return value
}

func (c *cursor) signed() (sign, size int64) {
	if sign = 1; c.accept('-', '-') {
		sign = -1
	} else {
		c.accept('+', '+')
	}
	return sign, c.number(1, 18)
}

// fraction reads the digits after a point, as nanoseconds.
func (c *cursor) fraction(fewest, most int) int64 {
	before := len(c.rest)
	value := c.number(fewest, most)
	return value * int64(math.Pow10(9-before+len(c.rest)))
}

// DateOf checks a year, a month and a day.
func DateOf(year, month, day int64) (Date, error) {
	if month < 1 || month > 12 || day < 1 || day > 28 && day > MonthLength(year, month) {
		return 0, fmt.Errorf("there is no day %d in month %d of %d", day, month, year)
	}
	return DateOfDays(Days(year, month, day))
}

// ClockOf checks the parts of a time of day.
func ClockOf(hour, minute, second, nanos int64) (Clock, error) {
	if uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 59 || uint64(nanos) >= Second {
		return 0, fmt.Errorf("there is no time of day %02d:%02d:%02d.%09d", hour, minute, second, nanos)
	}
	return Clock(hour*Hour + minute*Minute + second*Second + nanos), nil
}

func (c *cursor) date() Date {
	year := c.number(4, 4)
	c.expect('-')
	month := c.number(1, 2)
	c.expect('-')
	date, err := DateOf(year, month, c.number(1, 2))
	c.failed = c.failed || err != nil
	return date
}

// minutes reads what follows the hours: :MM, then perhaps :SS and a fraction.
func (c *cursor) minutes() Clock {
	c.expect(':')
	minute, second, nanos := c.number(1, 2), int64(0), int64(0)
	if c.accept(':', ':') {
		if second = c.number(1, 2); c.accept('.', '.') {
			nanos = c.fraction(0, 9)
		}
	}
	clock, err := ClockOf(0, minute, second, nanos)
	c.failed = c.failed || err != nil
	return clock
}

func (c *cursor) clock() Clock {
	hour := c.number(1, 2)
	c.failed = c.failed || hour > 23
	return Clock(hour*Hour) + c.minutes()
}

func (c *cursor) dateTime() (t DateTime) {
	if t.Date = c.date(); c.accept('T', 't') && c.rest != "" && c.rest[0] != ' ' {
		t.Clock = c.clock()
	}
	return t
}

func parseWhole[T any](text, kind string, read func(*cursor) T) (T, error) {
	c := cursor{rest: text}
	value := read(&c)
	if !c.done() {
		return value, notA(text, kind)
	}
	return value, nil
}

// ParseDate reads 2024-03-01.
func ParseDate(text string) (Date, error) { return parseWhole(text, "LocalDate", (*cursor).date) }

// ParseClock reads 09:30, with optional seconds and their fraction.
func ParseClock(text string) (Clock, error) { return parseWhole(text, "LocalTime", (*cursor).clock) }

// ParseDateTime reads a date, perhaps with T and a time.
func ParseDateTime(text string) (DateTime, error) {
	return parseWhole(text, "LocalDateTime", (*cursor).dateTime)
}

// parseWithZone also returns the name in brackets that may follow an offset.
func parseWithZone(text string) (local DateTime, zone *time.Location, region string, err error) {
	c := cursor{rest: text}
	local = c.dateTime()
	switch {
	case c.failed || c.rest == "" || strings.IndexByte(" Zz+-", c.rest[0]) < 0:
		return local, nil, "", notA(text, "a time with a zone, such as 2024-03-01T09:30 ET")
	case c.rest == "z":
		c.rest = "Z"
	case !c.accept(' ', ' ') && strings.HasSuffix(c.rest, "]"):
		c.rest, region, _ = strings.Cut(c.rest[:len(c.rest)-1], "[")
	}
	zone, err = ParseZone(c.rest)
	return local, zone, region, err
}

// ParseZoned reads a date, perhaps T and a time, and then an offset, or a space and a zone.
func ParseZoned(text string) (time.Time, error) {
	local, zone, region, err := parseWithZone(text)
	if err != nil {
		return time.Time{}, err
	}
	t := local.In(zone)
	if region == "" {
		return t, nil
	}
	if zone, err = ParseZone(region); err != nil {
		return t, err
	}
	return t.In(zone), nil
}

// ParseInstant reads what ParseZoned does, or a count for EpochAuto.
func ParseInstant(text string) (Instant, error) {
	if strings.LastIndexByte(text, '-') <= 0 {
		if count, err := strconv.ParseInt(text, 10, 64); err == nil {
			return EpochAuto(count)
		}
	}
	t, err := ParseZoned(text)
	if err != nil {
		return 0, err
	}
	return InstantOf(t)
}

// EpochAuto reads a count since 1970 in the unit, from seconds to nanoseconds, that its size suggests.
func EpochAuto(count int64) (Instant, error) {
	const mostSeconds = 300 * 365 * secondsPerDay
	unit := int64(Second)
	for limit := int64(mostSeconds); unit > 1 && max(count, -count) > limit; limit *= 1000 {
		unit /= 1000
	}
	nanos, err := Product(count, unit)
	return Instant(nanos), err
}

// amounts reads numbers that the letters follow, in their order, and adds them up in the units. Only seconds
// may have a fraction.
func (c *cursor) amounts(letters string, units []int64) (total int64, found bool) {
	for i := range len(letters) {
		ahead := *c
		sign, size := ahead.signed()
		var nanos int64
		if letters[i] == 'S' && ahead.accept('.', ',') {
			nanos = ahead.fraction(0, 9)
		}
		if ahead.failed || !ahead.accept(letters[i], letters[i]|0x20) {
			continue
		}
		amount, tooMany := Product(sign*size, units[i])
		amount, tooFine := Sum(amount, sign*nanos)
		sum, tooLong := Sum(total, amount)
		ahead.failed = tooMany != nil || tooFine != nil || tooLong != nil
		*c, total, found = ahead, sum, true
	}
	return total, found
}

// leadingSign reads up to and including the P.
func (c *cursor) leadingSign() int64 {
	negative := strings.HasPrefix(c.rest, "-")
	c.accept('-', '+')
	if c.failed = !c.accept('P', 'p'); negative {
		return -1
	}
	return 1
}

// ParsePeriod reads P1Y2M3W4D, or any of its parts.
func ParsePeriod(text string) (Period, error) {
	return parseWhole(text, "Period", func(c *cursor) Period {
		sign := c.leadingSign()
		years, hasYears := c.amounts("Y", []int64{sign})
		months, hasMonths := c.amounts("M", []int64{sign})
		days, hasDays := c.amounts("WD", []int64{7 * sign, sign})
		period, err := PeriodOf(years, months, days)
		c.failed = c.failed || err != nil || !hasYears && !hasMonths && !hasDays
		return period
	})
}

// PeriodOf checks the parts of a period.
func PeriodOf(years, months, days int64) (Period, error) {
	if max(years, -years, months, -months, days, -days) > math.MaxInt32 {
		return Period{}, fmt.Errorf("a period of %d years, %d months and %d days is too long", years, months, days)
	}
	return Period{Years: int32(years), Months: int32(months), Days: int32(days)}, nil
}

// ParseDuration reads P1DT2H3M4.5S, any of its parts, or PT02:03:04.5.
func ParseDuration(text string) (time.Duration, error) {
	return parseWhole(text, "Duration", func(c *cursor) time.Duration {
		sign := c.leadingSign()
		days, found := c.amounts("D", []int64{Day})
		var nanos int64
		if timed := c.accept('T', 't'); timed && !found && strings.Contains(c.rest, ":") {
			inner, hours := c.signed()
			c.failed = c.failed || hours >= math.MaxInt64/Hour
			nanos, found = inner*(hours*Hour+int64(c.minutes())), true
		} else if timed {
			nanos, found = c.amounts("HMS", []int64{Hour, Minute, Second})
		}
		total, err := Sum(days, nanos)
		c.failed = c.failed || err != nil || !found
		return time.Duration(sign * total)
	})
}
