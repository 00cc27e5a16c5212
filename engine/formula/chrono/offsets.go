package chrono

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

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

type zoneOffsets struct {
	zone    *time.Location
	offsets *Offsets
}

// recentOffsets spares each row the search by name. A zone's address picks its place.
var recentOffsets [251]atomic.Pointer[zoneOffsets]

// Offset is t's offset in seconds. Go's own Zone parses a rule at each call for all but old and present times.
func Offset(t time.Time) int64 { return offsetIn(t.Location(), t.Unix()) }

func offsetIn(zone *time.Location, seconds int64) int64 {
	if max(seconds, -seconds) >= lastSecond || zone.String() == "" {
		_, offset := time.Unix(seconds, 0).In(zone).Zone()
		return int64(offset)
	}
	place := &recentOffsets[uintptr(unsafe.Pointer(zone))%uintptr(len(recentOffsets))]
	recent := place.Load()
	if recent == nil || recent.zone != zone {
		recent = &zoneOffsets{zone, OffsetsOf(zone)}
		place.Store(recent)
	}
	return recent.offsets.At(Instant(seconds*Second)) / Second
}
