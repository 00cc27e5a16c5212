package library_test

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/eval"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/formula/library"
	"deephavengo/engine/vec"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/functions.md"
	if *update {
		if err := os.WriteFile(path, []byte(library.Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != library.Reference() {
		t.Errorf("%s is stale (%v); run go test ./engine/formula/library -update", path, err)
	}
}

// samples gives formulas for values of each type: two ordinary ones, then extremes.
var samples = map[string]string{
	"boolean": "true; false", "byte": "(byte)2; (byte)3; MAX_BYTE; MIN_BYTE", "short": "(short)2; (short)3; MAX_SHORT; MIN_SHORT",
	"char": "'a'; 'b'; MIN_CHAR; MAX_CHAR", "int": "2; 3; 0; -1; MAX_INT; MIN_INT", "long": "2L; 3L; 0L; -1L; MAX_LONG; MIN_LONG",
	"float": "0.25f; 0.75f; -0f; NAN_FLOAT; MAX_FLOAT", "double": "0.25; 0.75; -0.0; NAN_DOUBLE; MIN_DOUBLE; MAX_FINITE_DOUBLE",
	"String":   "`2024-03-01`; `2024-07-05`; ``; `é😀\\\\`; `-`",
	"Instant":  "'2024-03-01T15:00:01.5Z'; '2024-07-05T15:30Z'; epochNanosToInstant(MAX_LONG); epochNanosToInstant(MIN_LONG)",
	"Duration": "'PT1m'; 'PT90m'; 'PT0s'; Duration.ofNanos(MIN_LONG)", "LocalTime": "'09:30'; '16:00:01'; LocalTime.MAX",
	"LocalDate": "'2024-03-01'; '2024-03-15'; LocalDate.ofEpochDay(MAX_INT); LocalDate.ofEpochDay(MIN_INT)",
	"Period":    "'P1D'; 'P2D'; Period.of(MAX_INT, MAX_INT, MIN_INT)", "ZoneId": "'ET'; 'ET'; 'Asia/Kolkata'; timeZone(`-18:00`)",
	"ZonedDateTime": "parseZonedDateTime(`2024-03-01T09:30 ET`); parseZonedDateTime(`2024-11-03T01:30 ET`); parseZonedDateTime(`9999-12-31 JP`)",
	"LocalDateTime": "parseLocalDateTime(`2024-03-01T09:30`); parseLocalDateTime(`2024-03-10T02:30`); LocalDate.ofEpochDay(MIN_INT).atStartOfDay()",
	"BigDecimal":    "new BigDecimal(`12.25`); new BigDecimal(`0.25`); BigDecimal.ZERO; new BigDecimal(`-1e400`)",
	"BigInteger":    "BigInteger.TEN; BigInteger.TWO; BigInteger.ZERO; BigInteger.TEN.pow(99).negate()",
	"MathContext":   "MathContext.DECIMAL64; MathContext.DECIMAL32; MathContext.UNLIMITED",
	"RoundingMode":  "RoundingMode.HALF_UP; RoundingMode.FLOOR; RoundingMode.UNNECESSARY", "BinSearchAlgo": "BS_ANY; BS_LOWEST; BS_HIGHEST",
	"ChronoUnit": "ChronoUnit.DAYS; ChronoUnit.DAYS; ChronoUnit.NANOS; ChronoUnit.YEARS", "Color": "RED; BLUE; NO_FORMATTING",
	"DayOfWeek": "DayOfWeek.MONDAY; DayOfWeek.SUNDAY", "Month": "Month.MARCH; Month.DECEMBER", "Random": "new Random(1); new Random(2)",
	"TemporalAdjuster": "TemporalAdjusters.lastDayOfMonth(); TemporalAdjusters.next(DayOfWeek.MONDAY); TemporalAdjusters.dayOfWeekInMonth(MAX_INT, DayOfWeek.MONDAY)",
	"TemporalField":    "ChronoField.YEAR; IsoFields.WEEK_OF_WEEK_BASED_YEAR", "YearMonth": "YearMonth.of(2024, 2); YearMonth.of(1969, 12)",
	"Object": "(Object)2; (Object)`a`; (Object)0.5", "Locale": "Locale.US; Locale.ROOT", "TextStyle": "TextStyle.FULL; TextStyle.SHORT; TextStyle.NARROW",
	"DecimalFormat": "new DecimalFormat(`#,##0.00`); new DecimalFormat(`0%`)", "Map": "Map.of(2, `a`); Map.of(`a`, 1, `b`, 2)",
	"BusinessCalendar":  "calendar(`USNYSE_EXAMPLE`); calendar(`USNYSE_EXAMPLE`); calendar(`UTC`)",
	"CalendarDay":       "calendarDay(`2024-03-01`); calendarDay(`2024-07-05`); standardBusinessDay(); calendar(`USBANK_EXAMPLE`).calendarDay(`2024-07-04`)",
	"DateTimeFormatter": "DateTimeFormatter.ISO_LOCAL_DATE.withZone('ET'); DateTimeFormatter.ISO_LOCAL_DATE; DateTimeFormatter.ISO_LOCAL_TIME",
}

// arrayLength is that of the ordinary arrays.
const arrayLength = 16

var valuesByType = map[*dtype.Type]vec.Vector{}

// valuesOf returns the samples of a type, and then null.
func valuesOf(tb testing.TB, t *dtype.Type) vec.Vector {
	if known, ok := valuesByType[t]; ok {
		return known
	}
	var cells []any
	if t.Elem != nil {
		elements, s := valuesOf(tb, t.Elem), vec.NewScratch(nil)
		defer s.Close()
		ordinary := vec.Gather(s, elements, slices.Repeat([]int32{1, 0, 0, 1}, arrayLength/4)).Clone()
		cells = []any{ordinary, ordinary, elements, elements.Slice(0, 0), vec.Make(t.Elem, 2)}
	} else {
		for text := range strings.SplitSeq(samples[library.TypeName(t)], "; ") {
			value, err := formula.Evaluate(nil, text, nil)
			if err != nil || value.Type != t {
				tb.Fatalf("%q is no sample of %v: %v", text, t, err)
			}
			cells = append(cells, value.Get(0))
		}
	}
	values := vec.Make(t, len(cells)+1)
	for i, cell := range cells {
		values.Set(i, cell)
	}
	valuesByType[t] = values
	return values
}

type rows struct {
	n       int
	columns []vec.Vector
}

func (r rows) Len() int                                   { return r.n }
func (r rows) Input(_ *vec.Scratch, index int) vec.Vector { return r.columns[index] }

// plan calls an overload on columns, or on constants where they are given.
func plan(o library.Overload, constants map[int]vec.Vector) (*eval.Plan, *expr.Node, error) {
	b := &expr.Builder{Formula: o.Text}
	args := make([]*expr.Node, len(o.Params))
	for i, param := range o.Params {
		if args[i] = b.Read(expr.Input{Offset: int64(i)}, param); constants[i].Type != nil {
			args[i] = b.Constant(constants[i])
		}
	}
	root, err := library.Apply(b, o.Name, args...)
	if err != nil {
		return nil, nil, err
	}
	return eval.NewPlan(o.Text, root), root, nil
}

// describe spells the results for the rows at the indices, or returns the error.
func describe(p *eval.Plan, columns []vec.Vector, indices []int32) ([]string, error) {
	s := vec.NewScratch(nil)
	defer s.Close()
	chunk := rows{n: len(indices)}
	for _, column := range columns {
		chunk.columns = append(chunk.columns, vec.Gather(s, column, indices))
	}
	v := p.Eval(s, chunk, vec.Vector{})
	texts := make([]string, len(indices))
	for i := 0; i < len(texts) && s.Err() == nil; i++ {
		texts[i] = library.Format(v, min(i, v.Len()-1))
	}
	return texts, s.Err()
}

// generates names the functions that would fill memory with MAX_INT as a count.
var generates = []string{"repeat", "Collections.nCopies", ".repeat", "sequence", "randomBool", "calendarDates", ".calendarDates"}

// TestEverySignature gives each overload mixes of ordinary, extreme and null arguments. Each row must give a value
// or a user's error, and the same value alone, in a chunk, and with any one argument constant.
func TestEverySignature(t *testing.T) {
	const mixes = 24
	for _, o := range library.Overloads() {
		p, root, err := plan(o, nil)
		if err != nil {
			if !slices.Contains(o.Params, dtype.String) { // a String that stands for any may be the wrong type
				t.Errorf("%s: %v", o.Text, err)
			}
			continue
		}
		columns := make([]vec.Vector, len(o.Params))
		for i, param := range o.Params {
			values := valuesOf(t, param)
			columns[i] = vec.Make(param, mixes)
			for row := range mixes {
				choice := (row + row*i/3) % values.Len()
				if slices.Contains(generates, o.Name) && choice != values.Len()-1 {
					choice %= 2
				}
				columns[i].Set(row, values.Get(choice))
			}
		}
		var good []int32
		var alone []string
		for row := range int32(mixes) {
			if texts, err := describe(p, columns, []int32{row}); err == nil {
				good, alone = append(good, row), append(alone, texts[0])
			} else if !errors.Is(err, fault.ErrInput) && !errors.Is(err, fault.ErrMemory) || root.Traits&expr.CanFail == 0 {
				t.Errorf("%s, row %d: %v", o.Text, row, err)
			}
		}
		if len(good) == 0 || root.Traits&expr.Impure != 0 {
			continue
		}
		if together, err := describe(p, columns, good); err != nil || !slices.Equal(together, alone) {
			t.Errorf("%s gives %v, %v in a chunk, and %v alone", o.Text, together, err, alone)
		}
		for i := range columns {
			constant := expr.Scalar(o.Params[i], columns[i].Get(int(good[0])))
			if p, _, err := plan(o, map[int]vec.Vector{i: constant}); err == nil {
				if texts, err := describe(p, columns, []int32{good[0], good[0]}); err != nil || texts[1] != alone[0] {
					t.Errorf("%s gives %v, %v with argument %d constant, and else %v", o.Text, texts, err, i, alone[0])
				}
			}
		}
	}
}
