package decimal

import (
	"errors"
	"testing"

	"deephavengo/engine/fault"
)

func TestResultsAreJavas(t *testing.T) {
	d := func(text string) Decimal {
		value, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	is := func(want string) func(Decimal, error) {
		return func(got Decimal, err error) {
			t.Helper()
			if err != nil && want != "error" || err == nil && got.String() != want {
				t.Errorf("got %v, %v; want %s", got, err, want)
			}
		}
	}
	three := Context{3, HalfEven}
	is("2.50")(Add(d("1.50"), d("1")))
	is("-0.5")(Rem(d("-2.5"), d("1")))
	is("0.333")(three.Div(d("1"), d("3")))
	is("-0.667")(three.Div(d("2"), d("-3")))
	is("0.25")(three.Div(d("1"), d("4")))
	is("0.0009765625")(Context{}.Div(d("1"), d("1024")))
	is("error")(Context{}.Div(d("1"), d("3")))
	is("1.00E+3")(three.Round(d("999.5"), nil))
	is("1.41")(three.Sqrt(d("2")))
	is("2.0")(Decimal128.Sqrt(d("4.00")))
	is("-2.4")(Rescale(d("-2.35"), 1, HalfEven))
	is("-2.3")(Rescale(d("-2.35"), 1, Ceiling))
	is("error")(Rescale(d("1"), 2e9, Up))
	is("error")(Pow(d("10"), 2e9))
	for x, want := range map[float64]string{100: "100.0", 0: "0.0", 0.1: "0.1", 1e7: "1.0E+7", 1e-4: "0.00010", 12345678: "12345678"} {
		is(want)(FromFloat(x))
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"1.50", "-.5e3", "1e-9", ".", "1_0", ".-1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text)
		if err != nil {
			if !errors.Is(err, fault.ErrInput) {
				t.Fatal(err)
			}
			return
		}
		if again, err := Parse(d.String()); err != nil || again.Scale != d.Scale || again.Compare(d) != 0 {
			t.Fatalf("%v reads back as %v, %v", d, again, err)
		}
	})
}
