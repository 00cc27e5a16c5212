package chrono

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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

// offsetZones has a place for each quarter of an hour from -18:00 to +18:00.
var offsetZones [2*18*4 + 1]atomic.Pointer[time.Location]

// OffsetZone returns the zone of a fixed offset.
func OffsetZone(seconds int) (*time.Location, error) {
	const quarterHour = 900
	slot := seconds/quarterHour + len(offsetZones)/2
	if seconds%quarterHour != 0 || slot < 0 || slot >= len(offsetZones) {
		return ParseZone(string(AppendOffset(nil, seconds)))
	}
	if zone := offsetZones[slot].Load(); zone != nil {
		return zone, nil
	}
	zone, err := ParseZone(string(AppendOffset(nil, seconds)))
	offsetZones[slot].Store(zone)
	return zone, err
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
