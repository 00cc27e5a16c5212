package routingtest

import (
	"context"
	"slices"
	"testing"
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/native"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	"deephavengo/routing/store"
)

// NumbersIn returns a block's column N.
func NumbersIn(b block.Block) ([]int64, error) {
	rows, err := block.Table(exec.New(nil), b.Columns(), b)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	return native.Read[int64](exec.New(nil), rows, "N")
}

// ExpectNumbers waits until a location has n rows, and fails unless they are all that it has and N counts up from 0.
func ExpectNumbers(t *testing.T, holder store.Holder, l store.Location, n int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var rows int64
	Eventually(t, "the rows arrive", func() bool {
		statuses, _ := link.List(ctx, holder, l.Namespace, l.Table)
		if at := slices.IndexFunc(statuses, func(s store.Status) bool { return s.Location == l }); at >= 0 {
			rows = statuses[at].Rows
		}
		return rows >= n
	})
	var found []int64
	Check(t, holder.Read(ctx, store.Range{Location: l, To: rows}, func(b block.Block) error {
		numbers, err := NumbersIn(b)
		found = append(found, numbers...)
		return err
	}))
	if !slices.Equal(found, Between(0, n)) {
		t.Fatalf("expected the numbers up to %d, and found %v", n, found)
	}
}
