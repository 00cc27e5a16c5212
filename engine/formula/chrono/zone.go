package chrono

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work without a system database
)

var (
	aliasLock sync.RWMutex
	aliases   = map[string]string{
		"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles",
		"HK": "Asia/Hong_Kong", "JP": "Asia/Tokyo", "LON": "Europe/London",
	}
)

// AddAlias gives a zone another name.
func AddAlias(alias, name string) error {
	zone, err := ParseZone(name)
	if err != nil {
		return err
	}
	if _, err := ParseZone(alias); err == nil {
		return fmt.Errorf("%.100q already names a time zone", alias)
	}
	aliasLock.Lock()
	defer aliasLock.Unlock()
	aliases[strings.Clone(alias)] = zone.String()
	return nil
}

// RemoveAlias reports whether the alias existed.
func RemoveAlias(alias string) bool {
	aliasLock.Lock()
	defer aliasLock.Unlock()
	_, existed := aliases[alias]
	delete(aliases, alias)
	return existed
}

// ShortName is the zone's alias if it has one, else its name.
func ShortName(zone *time.Location) string {
	aliasLock.RLock()
	defer aliasLock.RUnlock()
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		if aliases[alias] == zone.String() {
			return alias
		}
	}
	return zone.String()
}

var (
	offsetParts   = wholeMatch(`(UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?`)
	zoneNameParts = wholeMatch(`[A-Z][\w+-]*(?:/[\w+-]+)*`)
)

// zones keeps each zone that was found, by the name that found it.
var zones sync.Map

// ParseZone finds a time zone by its name, an alias such as ET, or an offset.
func ParseZone(name string) (*time.Location, error) {
	aliasLock.RLock()
	name = cmp.Or(aliases[name], name)
	aliasLock.RUnlock()
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name)
	zone := loadZone(name)
	if zone == nil {
		return nil, fmt.Errorf("there is no time zone named %.100q", name)
	}
	stored, _ := zones.LoadOrStore(name, zone)
	return stored.(*time.Location), nil
}

func loadZone(name string) *time.Location {
	if parts := offsetParts(name); parts != nil {
		seconds := 0
		for _, part := range parts[3:] {
			amount, _ := strconv.Atoi(part)
			if seconds = 60*seconds + amount; amount >= 60 || seconds > 18*3600 {
				return nil
			}
		}
		if parts[2] == "-" {
			seconds = -seconds
		}
		if seconds == 0 && parts[1] != "" {
			return time.FixedZone(parts[1], 0)
		}
		return time.FixedZone(string(AppendOffset([]byte(parts[1]), seconds)), seconds)
	}
	if name == "Z" || name == "UT" {
		return time.FixedZone(name, 0)
	}
	// The database's EST, MST and HST never change their clocks, which is rarely what is meant.
	if slices.Contains([]string{"Local", "EST", "MST", "HST"}, name) || zoneNameParts(name) == nil {
		return nil
	}
	zone, _ := time.LoadLocation(name)
	return zone
}

// OffsetZone returns the zone of a fixed offset.
func OffsetZone(seconds int) (*time.Location, error) {
	return ParseZone(string(AppendOffset(nil, seconds)))
}

// LocalZone is the system's zone, under its name in the database if it has one.
var LocalZone = sync.OnceValue(func() *time.Location {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, inDatabase, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = inDatabase
	}
	if zone, err := ParseZone(strings.TrimPrefix(name, ":")); err == nil && zoneNameParts(zone.String()) != nil && !strings.ContainsAny(name, "+-") {
		return zone
	}
	return time.Local
})

// Offsets finds a zone's offset at any instant in constant time.
type Offsets struct {
	// Span i has offsets[i], and ends with the instant lasts[i].
	lasts, offsets []int64
	// firstSpans holds the span in which each stretch of 2^stretchBits nanoseconds (52 days) starts.
	firstSpans [1 << (64 - stretchBits)]uint16
}

const stretchBits = 52

var offsetsByZone sync.Map

// OffsetsOf returns a zone's table, which it builds once.
func OffsetsOf(zone *time.Location) *Offsets {
	if known, ok := offsetsByZone.Load(zone.String()); ok {
		return known.(*Offsets)
	}
	o := new(Offsets)
	for t, last := Instant(math.MinInt64).In(zone), int64(0); last != math.MaxInt64; {
		_, offset := t.Zone()
		_, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) { // Go ends a leap year's last span a day early.
			end = t.Add(Day)
		}
		last, t = math.MaxInt64, end
		if next, err := InstantOf(end); err == nil {
			last = int64(next) - 1
		}
		o.lasts, o.offsets = append(o.lasts, last), append(o.offsets, int64(offset)*Second)
	}
	span := uint16(0)
	for i := range o.firstSpans {
		for o.lasts[span] < int64(i)<<stretchBits+math.MinInt64 {
			span++
		}
		o.firstSpans[i] = span
	}
	offsetsByZone.Store(zone.String(), o)
	return o
}

// At returns the nanoseconds by which wall clocks are ahead of UTC.
func (o *Offsets) At(t Instant) int64 {
	span := o.firstSpans[uint64(t^math.MinInt64)>>stretchBits]
	for o.lasts[span] < int64(t) {
		span++
	}
	return o.offsets[span]
}

// Local returns what a wall clock shows.
func (o *Offsets) Local(t Instant) DateTime {
	utc := t.UTC()
	nanos := int64(utc.Clock) + o.At(t)
	return DateTime{utc.Date + Date(FloorDiv(nanos, Day)), Clock(FloorMod(nanos, Day))}
}

// Instant resolves a wall clock as DateTime.In does.
func (o *Offsets) Instant(t DateTime) (Instant, error) {
	if max(t.Date, -t.Date) > math.MaxInt64/Day-3 {
		return 0, ErrOverflow
	}
	wall := Instant(int64(t.Date)*Day + int64(t.Clock))
	offset := o.At(wall - Day)
	if later := o.At(wall + Day); later != offset && o.At(wall-Instant(offset)) != offset && o.At(wall-Instant(later)) == later {
		offset = later
	}
	return wall - Instant(offset), nil
}
