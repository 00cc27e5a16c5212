package chrono

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestDatesAgreeWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		date := Date(r.Int32N(2_000_000) - 1_000_000)
		want := time.Unix(int64(date)*secondsPerDay, 0).UTC()
		year, month, day := date.Civil()
		if int(year) != want.Year() || int(month) != int(want.Month()) || int(day) != want.Day() || Days(year, month, day) != int64(date) ||
			int(date.YearDay()) != want.YearDay() || int(date.Weekday()%7) != int(want.Weekday()) {
			t.Fatalf("day %d is %v, not %d-%d-%d", date, want, year, month, day)
		}
	}
}

func TestOffsetsAgreeWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"ET", "LON", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca", "UTC", "-03:30"} {
		zone, err := ParseZone(name)
		if err != nil {
			t.Fatal(err)
		}
		offsets := OffsetsOf(zone)
		for i := range 4000 {
			instant := Instant(r.Int64N(18e18/2) - r.Int64N(18e18/2))
			if last := offsets.lasts[r.IntN(len(offsets.lasts))]; i%2 == 0 && last < 9e18 {
				instant = Instant(last + r.Int64N(4*Hour) - 2*Hour)
			}
			if got, want := offsets.Local(instant), Local(instant.In(zone)); got != want {
				t.Fatalf("%s at %d: got %v, want %v", name, instant, got, want)
			}
			wall := (instant + Instant(offsets.At(instant)) + Hour).UTC()
			if got, _ := offsets.Instant(wall); !got.In(zone).Equal(wall.In(zone)) {
				t.Fatalf("%s resolves %v to %v and to %v", name, wall, got.In(zone), wall.In(zone))
			}
		}
	}
}

func roundTrip[T comparable](t *testing.T, text string, parse func(string) (T, error), write func([]byte, T) []byte) {
	if value, err := parse(text); err == nil {
		if again, err := parse(string(write(nil, value))); err != nil || again != value {
			t.Fatalf("%q is %s, which reads back as %v, %v", text, write(nil, value), again, err)
		}
	}
}

// FuzzParse checks that what is read is spelled so that it reads back.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"2024-3-1T9:30 ET", "2024-03-01T09:30:00.5-05:00[America/New_York]", "1700000000", "2024-02-29", "23:59:59.999",
		"-P1Y2M3W4D", "P1DT2H-3M4,5S", "PT-0.5S", "-PT1:30:00.5", "UTC+1", "EEE, d MMM yyyy hh:mm:ss.SSS a XXX 'at'",
	} {
		f.Add(text)
	}
	now := time.Date(2024, 3, 1, 21, 5, 6, 7e8, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		roundTrip(t, text, ParseInstant, AppendInstant)
		roundTrip(t, text, ParseDate, AppendDate)
		roundTrip(t, text, ParseClock, AppendClock)
		roundTrip(t, text, ParseDuration, AppendDuration)
		roundTrip(t, text, ParsePeriod, func(text []byte, p Period) []byte { return append(text, p.String()...) })
		if pattern, err := NewPattern(text); err == nil {
			_, _, _ = pattern.Parse(string(pattern.Append(nil, Local(now), now)))
		}
	})
}
