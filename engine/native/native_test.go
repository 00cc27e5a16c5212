package native_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/derive"
)

func roundTrip[T native.Value](t *testing.T, values ...T) {
	t.Helper()
	ctx := exec.New(nil).WithChunkRows(2)
	source := must(native.NewTable(ctx, native.Col("X", values...)))
	defer source.Release()
	scope := native.Scope{"same": native.Func1(func(x T) T { return x }), "head": native.Var(values[0])}
	result := must(ops.Run(ctx, ops.Env{Scope: scope}, derive.Update{Formulas: []string{"Y = same(X)", "Z = head"}}, source))
	defer result.Release()
	if got := must(native.Read[T](ctx, result, "Y")); !reflect.DeepEqual(got, values) {
		t.Errorf("the closure gave %v, not %v", got, values)
	}
	if got := must(native.Read[T](ctx, result, "Z"))[1]; !reflect.DeepEqual(got, values[0]) {
		t.Errorf("the variable is %v, not %v", got, values[0])
	}
}

func TestValuesSurviveAClosure(t *testing.T) {
	roundTrip(t, true, false, true)
	roundTrip(t, 1, dtype.NullInt, 3)
	roundTrip(t, 1, -1<<62, 3)
	roundTrip(t, 1.5, dtype.NullDouble, 3)
	roundTrip(t, "a", "", "a", dtype.NullString)
	roundTrip(t, time.Unix(5, 6).UTC(), time.Time{})
	roundTrip(t, time.Hour, -time.Second)
	roundTrip(t, []string{"a", "b"}, nil, []string{})
	roundTrip(t, []float64{1, 2}, nil)
}

func TestCalls(t *testing.T) {
	ctx, calls := exec.New(nil).WithChunkRows(2), 0
	source := must(native.NewTable(ctx, native.Col("I", 1, dtype.NullInt, 3), native.Col("D", 0.5, 1, 2)))
	defer source.Release()
	env := ops.Env{Scope: native.Scope{
		"next":  native.Func0(func() int { calls++; return calls }),
		"mix":   native.Func3(func(a, b float64, c string) string { return fmt.Sprint(a+b, c) }, native.Pure),
		"whole": native.Func1(func(n int) int { return 6 / (n - 3) }, native.Pure),
		"far":   native.Var(time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)),
	}}
	for text, want := range map[string]string{
		"`` + next()": "[1 2 3]", "replaceIfNull(mix(I, D, `x`), `-`)": "[1.5x - 5x]", "replaceIfNull(mix(null, D, `x`), `-`)": "[- - -]",
		"whole(I)": "whole panicked", "whole(3)": "whole panicked", "whole(D)": "0.5", "whole(`a`)": "argument 1 of whole must be long",
		"whole()": "takes 1 arguments, not 0", "far": "outside the range", "nxt()": `"next"`, "D": "holds double, not java.lang.String",
	} {
		var got []string
		result, err := ops.Run(ctx, env, derive.Update{Formulas: []string{"X = " + text}}, source)
		if err == nil {
			got, err = native.Read[string](ctx, result, "X")
			result.Release()
		}
		if outcome := fmt.Sprint(got, err); !strings.Contains(outcome, want) {
			t.Errorf("%s gives %s, not %s", text, outcome, want)
		}
	}
}
