package server

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc"

	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/vec"
	"deephavengo/server/barrage"
	"deephavengo/server/wire"
)

func (t tester) must(err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// publishRanking publishes a keyed table in the order of Y, and returns the function that writes rows to it.
func (t tester) publishRanking() (write func(ids, ys []int64)) {
	ctx, names := exec.New(nil), []string{"Id", "Y"}
	input, err := source.NewInput(ctx, t.graph, names, []*dtype.Type{dtype.Long, dtype.Long}, names[:1])
	t.must(err)
	defer input.Table.Release()
	sorted, err := ops.Run(ctx, ops.Env{}, ordering.Sort{By: names[1:]}, input.Table)
	t.must(err)
	defer sorted.Release()
	t.Publish("t", Entry{Table: sorted})
	return func(ids, ys []int64) {
		rows, err := source.New(ctx, names, vec.Of(dtype.Long, ids), vec.Of(dtype.Long, ys))
		t.must(err)
		defer rows.Release()
		t.must(input.Add(ctx, rows))
		t.must(t.graph.Flush(ctx))
	}
}

func viewportOf(lo, hi int64, columns barrage.Columns) *wire.Outgoing {
	return &wire.Outgoing{Metadata: barrage.Request{Ticket: []byte("s/t"), Columns: columns, Viewport: &barrage.Viewport{Positions: barrage.Span(lo, hi)}}.Encode()}
}

func (t tester) subscribe(request *wire.Outgoing) grpc.ClientStream {
	stream, err := t.connection.NewStream(t.logIn(), &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, wire.Flight+"DoExchange")
	t.must(err)
	t.must(stream.SendMsg(request))
	t.must(stream.RecvMsg(&wire.Incoming{})) // the schema
	return stream
}

func TestAViewportFollowsItsRowsAndCanChange(test *testing.T) {
	t := start(test, Config{})
	write := t.publishRanking()
	write([]int64{1, 2, 3, 4}, []int64{10, 20, 30, 40})
	stream := t.subscribe(viewportOf(1, 3, nil))
	expect := func(snapshot bool, removed, added barrage.Ranges, values ...int64) {
		t.Helper()
		var frame wire.Incoming
		t.must(stream.RecvMsg(&frame))
		u, err := barrage.ReadUpdate(frame.Metadata, 2)
		t.must(err)
		var got []int64
		for value := range slices.Chunk(frame.Body, 8) {
			got = append(got, framing.Signed(value))
		}
		if u.Snapshot != snapshot || !slices.Equal(u.Removed, removed) || !slices.Equal(u.Added, added) || !slices.Equal(got, values) {
			t.Fatalf("got %+v with %v", u, got)
		}
	}
	expect(true, nil, barrage.Span(0, 2), 2, 3, 20, 30)
	write([]int64{5}, []int64{0})
	expect(false, barrage.Span(1, 2), barrage.Span(0, 1), 1, 10)
	t.must(stream.SendMsg(viewportOf(2, 4, nil)))
	expect(true, barrage.Span(0, 1), barrage.Span(1, 2), 3, 30)
	t.must(stream.SendMsg(viewportOf(2, 4, barrage.Columns{2})))
	expect(true, barrage.Span(0, 2), barrage.Span(0, 2), 20, 30)
}

// BenchmarkTick moves 1,000 of 100,000 sorted rows. The subscribers' own work is on the same cores.
func BenchmarkTick(b *testing.B) {
	for _, viewports := range []int64{0, 100} {
		b.Run(fmt.Sprint(viewports, " viewports"), func(b *testing.B) {
			t := start(b, Config{})
			write, ids, ys, n := t.publishRanking(), make([]int64, 1000), make([]int64, 1000), int64(0)
			tick := func() {
				for i := range ids {
					ids[i], ys[i], n = n%100_000, n*n%1_000_003, n+1
				}
				write(ids, ys)
			}
			for range 100 {
				tick()
			}
			for i := range viewports {
				go func(stream grpc.ClientStream) {
					for stream.RecvMsg(&wire.Incoming{}) == nil {
						continue
					}
				}(t.subscribe(viewportOf(1000*i, 1000*i+100, nil)))
			}
			for b.Loop() {
				tick()
			}
		})
	}
}
