package link_test

import (
	"context"
	"strconv"
	"testing"

	"deephavengo/engine/exec"
	"deephavengo/routing/link"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/store"
)

func TestWritersShareLanesAndBuffersWithoutMixingRows(t *testing.T) {
	c := rt.New(t, "a: storage: one")
	c.Start("a")
	const rounds = 3
	sizes := []int64{1, 20_000, 150_000}
	locations, writers := make([]store.Location, len(sizes)), make([]*link.Writer, len(sizes))
	for i := range sizes {
		locations[i] = store.Location{Namespace: "NS", Table: "T", Partition: "day", Internal: strconv.Itoa(i)}
		writers[i] = rt.Must(c.Network.OpenWriter(t.Context(), locations[i], link.WriterOptions{}))(t)
		t.Cleanup(writers[i].Close)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for round := range int64(rounds) {
		for i, size := range sizes {
			rt.Check(t, writers[i].Queue(exec.New(nil), rt.Numbers(t, round*size, (round+1)*size)))
		}
		// Its answer, if one comes, must not reach a writer.
		_, _ = c.Network.Server("a").Append(cancelled, locations[2], nil)
		for _, w := range writers {
			rt.Check(t, w.Flush(t.Context()))
		}
	}
	for i, size := range sizes {
		rt.ExpectNumbers(t, c.Servers["a"], locations[i], rounds*size)
	}
}
