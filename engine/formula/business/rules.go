package business

import (
	"time"

	"deephavengo/engine/formula/chrono"
)

// The weekdays, as chrono counts them.
const (
	monday = 1 + iota
	_
	wednesday
	thursday
	_
	saturday
	sunday
)

// The years for which the American rules apply.
const firstYear, lastYear = 1999, 2100

func date(year, month, day int64) chrono.Date { return chrono.Date(chrono.Days(year, month, day)) }

// onOrAfter returns the first such weekday from a date on.
func onOrAfter(weekday int32, d chrono.Date) chrono.Date {
	return d + chrono.Date((weekday+7-d.Weekday())%7)
}

// easter is the Gregorian computus.
func easter(year int64) chrono.Date {
	golden, century := year%19, year/100
	moon := (19*golden + century - century/4 - (8*century+13)/25 + 15) % 30
	if moon == 29 || moon == 28 && golden > 10 {
		moon--
	}
	return onOrAfter(sunday, date(year, 3, 22+moon))
}

// federal returns the holidays that banks and the exchange share, before any move off a weekend.
func federal(year int64) []chrono.Date {
	dates := []chrono.Date{
		date(year, 1, 1), onOrAfter(monday, date(year, 1, 15)), onOrAfter(monday, date(year, 2, 15)), onOrAfter(monday, date(year, 5, 25)),
		date(year, 7, 4), onOrAfter(monday, date(year, 9, 1)), thanksgiving(year), date(year, 12, 25),
	}
	if year >= 2022 {
		return append(dates, date(year, 6, 19))
	}
	return dates
}

func thanksgiving(year int64) chrono.Date { return onOrAfter(thursday, date(year, 11, 22)) }

func bankHolidays() map[chrono.Date]Hours {
	holidays := map[chrono.Date]Hours{}
	for year := int64(firstYear); year <= lastYear; year++ {
		for _, d := range append(federal(year), onOrAfter(monday, date(year, 10, 8)), date(year, 11, 11)) {
			if d.Weekday() == sunday {
				d++
			}
			holidays[d] = nil
		}
	}
	return holidays
}

const exchangeOpens = 9*chrono.Hour + 30*chrono.Minute

func exchangeHolidays() map[chrono.Date]Hours {
	halfDay := Hours{{exchangeOpens, 13 * chrono.Hour}}
	holidays := map[chrono.Date]Hours{
		date(1999, 12, 31): halfDay, date(2002, 7, 5): halfDay, date(2003, 12, 26): halfDay,
		// September 11, Hurricane Sandy and the days of mourning for four presidents.
		date(2001, 9, 11): nil, date(2001, 9, 12): nil, date(2001, 9, 13): nil, date(2001, 9, 14): nil,
		date(2012, 10, 29): nil, date(2012, 10, 30): nil,
		date(2004, 6, 11): nil, date(2007, 1, 2): nil, date(2018, 12, 5): nil, date(2025, 1, 9): nil,
	}
	for year := int64(firstYear); year <= lastYear; year++ {
		holidays[thanksgiving(year)+1] = halfDay
		if eve := date(year, 7, 3); eve.Weekday() <= thursday && (eve.Weekday() != wednesday || year >= 2013) {
			holidays[eve] = halfDay
		}
		if eve := date(year, 12, 24); eve.Weekday() <= thursday {
			holidays[eve] = halfDay
		}
		for _, d := range append(federal(year), easter(year)-2) {
			if d.Weekday() == sunday {
				d++
			} else if d.Weekday() == saturday && d != date(year, 1, 1) { // The year's last day stays open.
				d--
			}
			holidays[d] = nil
		}
	}
	return holidays
}

func builtIn() []*Calendar {
	newYork, _ := chrono.ParseZone("America/New_York")
	american := func(name, description string, hours Span, holidays func() map[chrono.Date]Hours) *Calendar {
		return &Calendar{
			Name: name, Description: description, Zone: newYork, First: date(firstYear, 1, 1), Last: date(lastYear, 12, 31),
			Standard: Hours{hours}, Weekend: []int32{saturday, sunday}, Holidays: holidays,
		}
	}
	return []*Calendar{
		{
			Name: "UTC", Description: "UTC", Zone: time.UTC, First: date(1900, 1, 1), Last: date(lastYear, 12, 31),
			Standard: Hours{{0, chrono.Day}}, Holidays: func() map[chrono.Date]Hours { return nil },
		},
		american("USNYSE_EXAMPLE", "New York Stock Exchange", Span{exchangeOpens, 16 * chrono.Hour}, exchangeHolidays),
		american("USBANK_EXAMPLE", "United States banks", Span{9 * chrono.Hour, 17 * chrono.Hour}, bankHolidays),
	}
}
