package updateby

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"deephavengo/engine/column"
	"deephavengo/engine/decimal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// of applies an operation to a column X, and returns the results.
func of[T any](w *enginetest.World, op Operation, t *dtype.Type, values ...T) (results []any) {
	rows := make([]row, len(values))
	for i, x := range values {
		rows[i] = row{x}
	}
	op.Cols = []string{"X"}
	for _, r := range w.Read(w.Apply(UpdateBy{Ops: []Operation{op}}, w.Table(op.Cols, []*dtype.Type{t}, rows...))).Rows {
		results = append(results, r[0])
	}
	return results
}

func TestDeviationOfEqualValuesIsExactlyZero(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	for window := int64(2); window <= 6; window++ {
		values := append([]float64{1e9, -7}, slices.Repeat([]float64{1.2345}, 100)...)
		for i, got := range of(w, Operation{Kind: "rolling_std", Rev: window}, dtype.Double, values...)[window+1:] {
			if got != 0.0 {
				t.Fatalf("window %d, row %d: %v", window, i, got)
			}
		}
	}
}

func TestAValueThatLeftTheWindowLeavesNoTrace(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	for _, visitor := range []float64{1e30, math.Inf(1), math.NaN(), 0} {
		for kind, want := range map[string]float64{"rolling_sum": 6, "rolling_avg": 2, "rolling_prod": 8, "rolling_max": 2, "rolling_median": 2} {
			got := of(w, Operation{Kind: kind, Rev: 3}, dtype.Double, 2, visitor, 2, 2, 2, 2, 2)
			if !slices.Equal(got[4:], []any{want, want, want}) {
				t.Errorf("%s after %v: %v", kind, visitor, got)
			}
		}
	}
}

func TestAGroupThatIsCutIntoPieces(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	w.Ctx.Tuning = exec.Tuning{ChunkRows: 1000, Workers: 2}
	values := make([]int64, pieceRows+100)
	for i := range values {
		values[i] = int64(i)
	}
	got := of(w, Operation{Kind: "rolling_sum", Time: "X", Rev: 7, Fwd: 7}, dtype.Long, values...)
	for i := 7; i < len(got)-7; i++ {
		if got[i] != int64(15*i) {
			t.Fatalf("row %d: %v", i, got[i])
		}
	}
}

func TestTheWidestWindows(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	for _, time := range []string{"", "X"} {
		op := Operation{Kind: "rolling_count", Time: time, Rev: math.MaxInt64, Fwd: math.MaxInt64}
		if got := of(w, op, dtype.Long, int64(-1<<61), 0, 1<<62); !slices.Equal(got, []any{int64(3), int64(3), int64(3)}) {
			t.Errorf("by %q: %v", time, got)
		}
	}
}

func TestBigNumbers(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	huge, _ := new(big.Int).SetString("100000000000000000001", 10)
	for kind, want := range map[string]string{
		"cum_sum": "100000000000000000006", "cum_prod": "600000000000000000006", "cum_max": huge.String(), "delta": "1",
		"cum_avg": "3.333333333333333E+19", "cum_std": "5.773502691896258E+19", "rolling_avg": "2.5", "rolling_std": "0.7071067811865475",
	} {
		got := of[any](w, Operation{Kind: kind, Rev: 2}, dtype.BigInteger, huge, nil, big.NewInt(2), big.NewInt(3))
		if last := dtype.AsDecimal(got[3]).String(); last != want {
			t.Errorf("%s gives %s, want %s", kind, last, want)
		}
	}
	far := w.Table([]string{"X"}, []*dtype.Type{dtype.BigDecimal}, row{decimal.FromInt(1)}, row{dtype.Decimal{Unscaled: huge, Scale: -1 << 30}})
	if _, err := ops.Run(w.Ctx, w.Env, UpdateBy{Ops: []Operation{{Kind: "cum_sum"}}}, far); !errors.Is(err, fault.ErrInput) {
		t.Errorf("a sum of a billion digits gave %v", err)
	}
}

func TestBadOperationsAreRefused(t *testing.T) {
	w := enginetest.NewWorld(t, 1)
	source := w.Table([]string{"T", "X", "S"}, []*dtype.Type{dtype.Long, dtype.Double, dtype.String}, row{int64(2), nil, "a"}, row{int64(1), 1.0, "b"})
	x := []string{"X"}
	for want, op := range map[string]Operation{
		"no operation":          {Kind: "cum_mode"},
		"no column":             {Kind: "cum_sum", Cols: []string{"Y"}},
		"cannot take":           {Kind: "cum_sum", Cols: []string{"S"}},
		"two columns":           {Kind: "cum_sum", Cols: []string{"X", "X = T"}},
		"must not be negative":  {Kind: "ema", Cols: x, Decay: -1},
		"must be one of":        {Kind: "ema", Cols: x, OnNaN: "ignore"},
		"on_null is THROW":      {Kind: "ema", Cols: x, OnNull: Throw},
		"must hold instants":    {Kind: "ema", Cols: x, Time: "X"},
		"must not decrease":     {Kind: "rolling_sum", Cols: x, Time: "T"},
		"ends before it starts": {Kind: "rolling_sum", Cols: x, Rev: -2, Fwd: 1},
		"cannot use i":          {Kind: "rolling_formula", Formula: "R = ii"},
		"not in scope":          {Kind: "custom", Cols: x, Step: Step{Next: "f"}},
		"only numbers":          Custom([]int{}, func(*[]int, float64) float64 { return 0 }, "X"),
	} {
		if _, err := ops.Run(w.Ctx, w.Env, UpdateBy{Ops: []Operation{op}}, source); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// edited is a live table whose column X the test writes, and which counts the values read from it.
type edited struct {
	*column.Store
	w     *enginetest.World
	table *table.Table
	rows  rowset.Live
	next  func(s *vec.Scratch) table.Delta
	reads int
}

func (e *edited) Read(s *vec.Scratch, keys rowset.Keys, when column.When) vec.Vector {
	e.reads += keys.Len()
	return e.Store.Read(s, keys, when)
}

func newEdited(w *enginetest.World, traits table.Traits) *edited {
	e := &edited{Store: column.NewStore(dtype.Long), w: w}
	shape := table.Shape{Rows: &e.rows, Names: []string{"X"}, Columns: []column.Column{mem.Retained(e)}, Traits: traits}
	e.table = w.Keep(table.Source(w.Env.Graph, shape, table.Describe("edited"), table.Operator{
		Stores: []*column.Store{e.Store},
		Update: func(ctx *exec.Context) (table.Delta, error) {
			s := vec.NewScratch(ctx)
			defer s.Close()
			return e.next(s), s.Err()
		},
	}), nil)
	return e
}

// put writes n rows from a key on, whose values rise from first, and returns how many values the cycle read.
func (e *edited) put(key int64, n int, first int64) int {
	e.reads, e.next = 0, func(s *vec.Scratch) table.Delta {
		keys, values := rowset.Run(key, n), vec.Of(dtype.Long, rowset.Run(first, n).Values(s))
		if e.rows.Contains(key) {
			e.Set(s, keys, values)
			return table.Delta{Modified: keys, Columns: table.ColumnsAt(0)}
		}
		e.Add(s, keys, values)
		e.rows.Insert(keys)
		return table.Delta{Added: keys}
	}
	e.table.Node().Wake()
	e.w.Step(1)
	return e.reads
}

func TestWorkFollowsTheChange(t *testing.T) {
	const history = 5000
	for _, c := range []struct {
		op      Operation
		perEdit int
	}{
		{Operation{Kind: "delta"}, 8},
		{Operation{Kind: "cum_max"}, 8},
		{Operation{Kind: "ema", Decay: 1}, 200},
		{Operation{Kind: "rolling_sum", Rev: 10, Fwd: 5}, 40},
		{Operation{Kind: "rolling_median", Rev: 3000}, history + 2},
	} {
		t.Run(c.op.Kind, func(t *testing.T) {
			w := enginetest.NewWorld(t, 1)
			e := newEdited(w, table.Traits{})
			e.put(0, history, 0)
			w.Apply(UpdateBy{Ops: []Operation{c.op}}, e.table)
			if reads := e.put(history, 1, 7); reads != 1 {
				t.Errorf("an append read %d values", reads)
			}
			if reads := e.put(100, 1, 7); reads > c.perEdit {
				t.Errorf("an edit read %d values", reads)
			}
		})
	}
}

func TestATimeThatFallsFailsTheLiveTable(t *testing.T) {
	for _, kind := range []string{"ema", "rolling_sum"} {
		for key, traits := range map[int64]table.Traits{10: table.Appending, 11: {}, 5: {}} {
			w := enginetest.NewWorld(t, 1)
			e := newEdited(w, traits)
			result := w.Apply(UpdateBy{Ops: []Operation{{Kind: kind, Time: "X", Cols: []string{"R = X"}}}}, e.table)
			e.put(0, 10, 0)
			e.put(key, 1, 2)
			if err := result.Node().Err(); !errors.Is(err, fault.ErrInput) {
				t.Errorf("%s, key %d: %v", kind, key, err)
			}
		}
	}
}

func TestACustomStateOnAllSources(t *testing.T) {
	type tally struct {
		n   int32
		sum float64
	}
	mean := Custom(tally{}, func(state *tally, x float64) float64 {
		state.n, state.sum = state.n+1, state.sum+x
		return state.sum / float64(state.n)
	}, "R = I")
	enginetest.Run(t, 10, func(w *enginetest.World) {
		by := []string{"Sym"}
		builtIn := UpdateBy{[]Operation{{Kind: "cum_avg", Cols: mean.Cols}}, by}
		w.Check(enginetest.Query{Specs: []ops.Spec{UpdateBy{[]Operation{mean}, by}}, Inputs: []*table.Table{w.AnySource()}, Model: builtIn.model})
		w.Step(5)
	})
}
