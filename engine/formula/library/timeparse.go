package library

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work without a system database

	"deephavengo/engine/dtype"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

var zoneAliases = map[string]string{
	"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles",
	"HK": "Asia/Hong_Kong", "JP": "Asia/Tokyo", "LON": "Europe/London",
}

// pattern compiles a regular expression for a whole text when it is first needed, to keep start-up short.
func pattern(source string) func(text string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + source + `)$`) })
	return func(text string) []string { return compiled().FindStringSubmatch(text) }
}

var (
	offsetParts   = pattern(`(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?`)
	zoneNameParts = pattern(`[A-Za-z][\w+-]*(?:/[\w+-]+)*`)
	periodParts   = pattern(`(?i)([+-]?)P(?:([+-]?\d+)Y)?(?:([+-]?\d+)M)?(?:([+-]?\d+)W)?(?:([+-]?\d+)D)?`)
	durationParts = pattern(`(?i)([+-]?)P(?:([+-]?\d{1,20})D)?(?:T(?:([+-]?\d{1,20})H)?(?:([+-]?\d{1,20})M)?(?:([+-]?\d{1,20}(?:\.\d{0,9})?)S)?)?`)
	clockedParts  = pattern(`(?i)([+-]?)PT()(\d{1,20}):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?`)
)

// zones keeps each zone that was found, which also makes equal names one pointer.
var zones sync.Map

// ParseZone finds a time zone by its name, an alias such as ET, or an offset.
func ParseZone(name string) (*time.Location, error) {
	if full, ok := zoneAliases[name]; ok {
		name = full
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	var zone *time.Location
	if parts := offsetParts(name); parts != nil {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3])
		if seconds := hours*3600 + minutes*60; minutes < 60 && seconds <= 18*3600 {
			if parts[1] == "-" {
				seconds = -seconds
			}
			zone = time.FixedZone(fmt.Sprintf("%s%02d:%02d", parts[1], hours, minutes), seconds)
		}
	} else if name == "Z" {
		zone = time.FixedZone(name, 0)
	} else if name != "Local" && zoneNameParts(name) != nil {
		zone, _ = time.LoadLocation(name)
	}
	if zone == nil {
		return nil, fmt.Errorf("there is no time zone named %.100q", name)
	}
	stored, _ := zones.LoadOrStore(name, zone)
	return stored.(*time.Location), nil
}

func parseLocalDate(text string) (localDate, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, notA(text, dtype.LocalDate)
	}
	return dateOf(t), nil
}

func parseLocalTime(text string) (localTime, error) {
	layout := time.TimeOnly
	if strings.Count(text, ":") == 1 {
		layout = "15:04"
	}
	t, err := time.Parse(layout, text)
	if err != nil {
		return 0, notA(text, dtype.LocalTime)
	}
	return timeOf(t), nil
}

// parseZoned reads a date, perhaps T and a time, and then an offset, or a space and a zone.
func parseZoned(text string) (time.Time, error) {
	local, zoneName, spaced := strings.Cut(text, " ")
	date, clock, _ := strings.Cut(local, "T")
	offset, named := "", ""
	if at := strings.IndexAny(clock, "Z+-"); at >= 0 && !spaced {
		offset, named, _ = strings.Cut(strings.TrimSuffix(clock[at:], "]"), "[")
		clock, zoneName = clock[:at], offset
	}
	if clock == "" {
		clock = "00:00"
	}
	d, dateErr := parseLocalDate(date)
	t, timeErr := parseLocalTime(clock)
	if dateErr != nil || timeErr != nil || zoneName == "" {
		return time.Time{}, fmt.Errorf("%.100q is not a time with a zone, such as 2024-03-01T09:30 ET", text)
	}
	zone, err := ParseZone(zoneName)
	if err != nil {
		return time.Time{}, err
	}
	zoned := inZone(d, t, zone)
	if named == "" {
		return zoned, nil
	}
	if zone, err = ParseZone(named); err != nil {
		return time.Time{}, err
	}
	return zoned.In(zone), nil
}

func parseInstant(text string) (instant, error) {
	zoned, err := parseZoned(text)
	if err != nil {
		return 0, err
	}
	return instantOf(zoned)
}

func parsePeriod(text string) (dtype.PeriodValue, error) {
	parts := periodParts(text)
	if parts == nil || len(text) < len("P1D") {
		return dtype.PeriodValue{}, notA(text, dtype.Period)
	}
	var amounts [4]int32
	for i, part := range parts[2:] {
		const bits = 28 // leaves room to add weeks to days
		amount, err := strconv.ParseInt(part, 10, bits)
		if err != nil && part != "" {
			return dtype.PeriodValue{}, notA(text, dtype.Period)
		}
		if amounts[i] = int32(amount); parts[1] == "-" {
			amounts[i] = -amounts[i]
		}
	}
	return dtype.PeriodValue{Years: amounts[0], Months: amounts[1], Days: 7*amounts[2] + amounts[3]}, nil
}

func parseDuration(text string) (time.Duration, error) {
	parts := durationParts(text)
	if parts == nil {
		parts = clockedParts(text)
	}
	if parts == nil || !strings.ContainsAny(text, "0123456789") {
		return 0, notA(text, dtype.Duration)
	}
	total := new(big.Rat)
	for i, unit := range []int64{day, hour, minute, second} {
		if amount, ok := new(big.Rat).SetString(parts[2+i]); ok {
			total.Add(total, amount.Mul(amount, big.NewRat(unit, 1)))
		}
	}
	if parts[1] == "-" {
		total.Neg(total)
	}
	if !total.Num().IsInt64() {
		return 0, errTimeOverflow
	}
	return time.Duration(total.Num().Int64()), nil
}

// ParseTimeLiteral reads what stands between single quotes: an Instant, LocalDate, LocalTime, Period, Duration
// or ZoneId.
func ParseTimeLiteral(text string) (vec.Vector, error) {
	if len(text) > len(time.DateOnly) && text[4] == '-' && text[7] == '-' {
		t, err := parseInstant(text)
		return expr.Scalar(dtype.Instant, int64(t)), err
	}
	if date, err := parseLocalDate(text); err == nil {
		return expr.Scalar(dtype.LocalDate, int32(date)), nil
	}
	if clock, err := parseLocalTime(text); err == nil {
		return expr.Scalar(dtype.LocalTime, int64(clock)), nil
	}
	if period, err := parsePeriod(text); err == nil {
		return expr.Scalar(dtype.Period, period), nil
	}
	if duration, err := parseDuration(text); err == nil {
		return expr.Scalar(dtype.Duration, int64(duration)), nil
	}
	if zone, err := ParseZone(text); err == nil {
		return expr.Scalar(dtype.ZoneID, zone), nil
	}
	return expr.Scalar(expr.Null, nil),
		fmt.Errorf("single quotes hold a char, a time, a duration or a zone, and %.100q is none; a string takes backticks", text)
}
