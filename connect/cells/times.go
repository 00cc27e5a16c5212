package cells

import (
	"math"
	"time"

	"deephavengo/engine/formula/printf"
)

const (
	dateLength    = len("2006-01-02")
	secondsPerDay = 86_400
)

// twoDigits returns the number at the start of text, or a large one if that is not two digits.
func twoDigits(text string) int {
	if len(text) < 2 || !isDigit(text[0]) || !isDigit(text[1]) {
		return math.MaxInt16
	}
	return int(text[0]-'0')*10 + int(text[1]-'0')
}

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// isoDate reads 2006-01-02 as days since the epoch.
func isoDate(cell string) (int32, bool) {
	if len(cell) != dateLength || cell[4] != '-' || cell[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(cell)*100+twoDigits(cell[2:]), twoDigits(cell[5:]), twoDigits(cell[8:])
	if year < 1 || year > 9999 || month < 1 || month > 12 {
		return 0, false
	}
	first, next := daysBeforeMonth[month-1], daysBeforeMonth[month]
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) && month >= 2 {
		first, next = first+min(month-2, 1), next+1
	}
	const epoch = 719_162 // days from the year 1 to 1970
	past := year - 1
	return int32(365*past + past/4 - past/100 + past/400 + first + day - 1 - epoch), day >= 1 && day <= next-first
}

// cutClock reads 15:04, 15:04:05 or 15:04:05.999999999 as nanoseconds.
func cutClock(text string) (nanos int64, rest string, ok bool) {
	if len(text) < len("15:04") || text[2] != ':' {
		return 0, "", false
	}
	hour, minute, second, rest := twoDigits(text), twoDigits(text[3:]), 0, text[5:]
	if len(rest) >= 3 && rest[0] == ':' {
		if second, rest = twoDigits(rest[1:]), rest[3:]; rest != "" && (rest[0] == '.' || rest[0] == ',') {
			end, fraction := scanDigits(rest, 1, 0)
			if end == 1 || end > 10 {
				return 0, "", false
			}
			nanos, rest = int64(fraction)*int64(printf.PowersOfTen[10-end]), rest[end:]
		}
	}
	return nanos + int64(3600*hour+60*minute+second)*int64(time.Second), rest, hour < 24 && minute < 60 && second < 60
}

// zoneOffset reads Z, UTC, GMT, +01, +0100 or +01:00 as seconds.
func zoneOffset(zone string) (int64, bool) {
	if zone != "" && zone[0] == ' ' {
		zone = zone[1:]
	}
	if zone == "Z" || zone == "z" || zone == "UTC" || zone == "GMT" {
		return 0, true
	}
	if len(zone) < len("+01") || zone[0] != '+' && zone[0] != '-' {
		return 0, false
	}
	hours, minutes := twoDigits(zone[1:]), 0
	if len(zone) == len("+0100") || len(zone) == len("+01:00") && zone[3] == ':' {
		minutes = twoDigits(zone[len(zone)-2:])
	} else if len(zone) != len("+01") {
		return 0, false
	}
	offset := int64(3600*hours + 60*minutes)
	if zone[0] == '-' {
		offset = -offset
	}
	return offset, hours <= 18 && minutes < 60
}

// isoInstant reads an ISO 8601 date and time with an offset.
func isoInstant(cell string) (int64, bool) {
	if len(cell) <= dateLength || cell[dateLength]|0x20 != 't' && cell[dateLength] != ' ' {
		return 0, false
	}
	days, isDate := isoDate(cell[:dateLength])
	nanos, zone, isClock := cutClock(cell[dateLength+1:])
	offset, isZone := zoneOffset(zone)
	nanos, fits := sinceEpoch(int64(days)*secondsPerDay-offset+nanos/1e9, nanos%1e9)
	return nanos, isDate && isClock && isZone && fits
}

func sinceEpoch(seconds, nanos int64) (_ int64, fits bool) {
	const limit = math.MaxInt64 / int64(time.Second)
	return seconds*1e9 + nanos, -limit <= seconds && seconds < limit
}
