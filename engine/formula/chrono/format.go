package chrono

import (
	"bytes"
	"strconv"
	"time"
)

// appendPadded writes at least that many digits of a number that is not negative.
func appendPadded(text []byte, x int64, digits int) []byte {
	if digits == 2 && x < 100 {
		return append(text, '0'+byte(x/10), '0'+byte(x%10))
	}
	for limit := int64(10); digits > 1; digits, limit = digits-1, 10*limit {
		if x < limit {
			text = append(text, '0')
		}
	}
	return strconv.AppendInt(text, x, 10)
}

// AppendDate writes 2024-03-01.
func AppendDate(text []byte, d Date) []byte {
	year, month, day := d.Civil()
	if year < 0 {
		text, year = append(text, '-'), -year
	} else if year > 9999 {
		text = append(text, '+')
	}
	text = appendPadded(appendPadded(text, year/100, 2), year%100, 2)
	return appendPadded(append(appendPadded(append(text, '-'), month, 2), '-'), day, 2)
}

// appendHours writes hours of any size, minutes, seconds and that many digits of their fraction.
func appendHours(text []byte, nanos int64, hourDigits, fractionDigits int) []byte {
	text = append(appendPadded(text, nanos/Hour, hourDigits), ':')
	text = appendPadded(append(appendPadded(text, nanos/Minute%60, 2), ':'), nanos/Second%60, 2)
	if fractionDigits == 0 {
		return text
	}
	point := len(text)
	text = strconv.AppendInt(text, Second+nanos%Second, 10)
	text[point] = '.'
	return text[:point+1+fractionDigits]
}

// fractionDigits is 0, 3, 6 or 9.
func fractionDigits(c Clock) int {
	switch {
	case c%1e3 != 0:
		return 9
	case c%1e6 != 0:
		return 6
	case c%Second != 0:
		return 3
	}
	return 0
}

// AppendClock writes 09:30, and seconds if there are any.
func AppendClock(text []byte, c Clock) []byte {
	if text = appendHours(text, int64(c), 2, fractionDigits(c)); c%Minute == 0 {
		return text[:len(text)-len(":00")]
	}
	return text
}

// AppendInstant writes 2024-03-01T09:30:00Z.
func AppendInstant(text []byte, t Instant) []byte {
	utc := t.UTC()
	return append(appendHours(append(AppendDate(text, utc.Date), 'T'), int64(utc.Clock), 2, fractionDigits(utc.Clock)), 'Z')
}

// AppendExact writes a date and a time with all nine digits.
func AppendExact(text []byte, t DateTime) []byte {
	return appendHours(append(AppendDate(text, t.Date), 'T'), int64(t.Clock), 2, 9)
}

func (t DateTime) appendTo(text []byte) []byte {
	return AppendClock(append(AppendDate(text, t.Date), 'T'), t.Clock)
}

func (t DateTime) String() string { return string(t.appendTo(nil)) }

// Spelled lets the value be exported as its text.
func (DateTime) Spelled() {}

// AppendOffset writes Z, +01:00 or +01:00:30.
func AppendOffset(text []byte, seconds int) []byte {
	sign := byte('+')
	if seconds == 0 {
		return append(text, 'Z')
	} else if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return AppendClock(append(text, sign), Clock(seconds)*Second)
}

// AppendZoned writes 2024-03-01T09:30-05:00[America/New_York].
func AppendZoned(text []byte, t time.Time) []byte {
	offset := int(Offset(t))
	text = AppendOffset(Local(t).appendTo(text), offset)
	if name := t.Location().String(); name != "" && name != "Z" && name[0] != '+' && name[0] != '-' {
		return append(append(append(text, '['), name...), ']')
	}
	return text
}

// AppendDuration writes PT1H2M3.5S.
func AppendDuration(text []byte, d time.Duration) []byte {
	text = append(text, "PT"...)
	if hours := int64(d / Hour); hours != 0 {
		text = append(strconv.AppendInt(text, hours, 10), 'H')
	}
	if minutes := int64(d % Hour / Minute); minutes != 0 {
		text = append(strconv.AppendInt(text, minutes, 10), 'M')
	}
	rest := int64(d % Minute)
	if rest == 0 && d != 0 {
		return text
	}
	if rest < 0 {
		text, rest = append(text, '-'), -rest
	}
	if text = strconv.AppendInt(text, rest/Second, 10); rest%Second != 0 {
		text = bytes.TrimRight(appendPadded(append(text, '.'), rest%Second, 9), "0")
	}
	return append(text, 'S')
}

// AppendDurationClock writes PT1:02:03.500000000.
func AppendDurationClock(text []byte, nanos int64) []byte {
	if nanos < 0 {
		text, nanos = append(text, '-'), -nanos
	}
	return appendHours(append(text, "PT"...), nanos, 1, min(9, 9*fractionDigits(Clock(nanos))))
}
