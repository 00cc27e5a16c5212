package business

import (
	"testing"

	"deephavengo/engine/formula/chrono"
)

const example = `<calendar><name>Tokyo</name><timeZone>Asia/Tokyo</timeZone>
<firstValidDate>2024-01-01</firstValidDate><lastValidDate>2024-01-31</lastValidDate>
<default>
  <businessTime><open>12:30</open><close>15:00</close></businessTime>
  <businessTime><open>09:00</open><close>11:30</close></businessTime>
  <weekend>Saturday</weekend><weekend>Sunday</weekend>
</default>
<holiday><date>20240108</date></holiday>
<holiday><date>2024-01-09</date><businessTime><open>09:00</open><close>10:00</close></businessTime></holiday>
</calendar>`

func TestCalendarFromXML(t *testing.T) {
	c, err := Parse(example)
	if err != nil {
		t.Fatal(err)
	}
	if next, _, _ := c.Plus(date(2024, 1, 5), 1, Business); next != date(2024, 1, 9) {
		t.Errorf("the next business day is %s", chrono.AppendDate(nil, next))
	}
	elapsed := func(text string) int64 {
		instant, _ := chrono.ParseInstant(text)
		nanos, _ := c.Elapsed(instant)
		return nanos
	}
	if nanos := elapsed("2024-01-10T12:00 JP") - elapsed("2024-01-05T14:00 JP"); nanos != 4.5*chrono.Hour {
		t.Errorf("got %d nanoseconds", nanos)
	}
	if _, _, err := c.Plus(date(2024, 1, 5), 30, Business); err == nil {
		t.Error("found a date past the last one")
	}
}

func TestEaster(t *testing.T) {
	for _, want := range []chrono.Date{date(2008, 3, 23), date(2038, 4, 25), date(2049, 4, 18), date(2076, 4, 19)} {
		if year, _, _ := want.Civil(); easter(year) != want {
			t.Errorf("got %s", chrono.AppendDate(nil, easter(year)))
		}
	}
}

// FuzzParse checks that a calendar that is accepted can be used.
func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse(text); err == nil {
			if _, err := c.On(c.Last); err != nil {
				t.Fatal(err)
			}
		}
	})
}
