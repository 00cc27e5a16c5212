package remote

import (
	"io"
	"testing"

	"google.golang.org/grpc/mem"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
	"deephavengo/server/feed"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// pipe carries frames as bytes, without a network.
type pipe struct{ frames [][]byte }

func (p *pipe) send(frame *wire.Outgoing) error {
	encoded, err := wire.Codec{}.Marshal(frame)
	p.frames = append(p.frames, encoded.Materialize())
	encoded.Free()
	return err
}

func (p *pipe) RecvMsg(message any) error {
	if len(p.frames) == 0 {
		return io.EOF
	}
	frame := p.frames[0]
	p.frames = p.frames[1:]
	return wire.Codec{}.Unmarshal(mem.BufferSlice{mem.SliceBuffer(frame)}, message)
}

type follower struct {
	pipe
	subscription feed.Subscription
	updates      *updates
	mirror       *mirror
	copy         *table.Table
}

func (f *follower) connect(w *enginetest.World, hub *feed.Hub, source *table.Table) []change {
	var err error
	f.subscription, err = hub.Subscribe(w.Ctx, source, barrage.Request{AsLists: true, BatchRows: enginetest.Pick(w, 0, 0, 7)})
	w.Must(err)
	w.Must(f.send(&wire.Outgoing{Header: records.Unprefixed(records.Schema(source, records.Layout{AsLists: true}))}))
	w.Must(f.subscription.Send(w.Ctx, f.send))
	f.updates, err = newUpdates(f)
	w.Must(err)
	changes, err := f.updates.snapshot(w.Ctx)
	w.Must(err)
	return changes
}

func (f *follower) disconnect() {
	f.subscription.Close()
	f.updates.reader.Close()
}

// pull takes one update, as a subscriber does when it is ready.
func (f *follower) pull(w *enginetest.World) bool {
	w.Must(f.subscription.Send(w.Ctx, f.send))
	sent := len(f.frames) > 0
	for len(f.frames) > 0 {
		c, _, err := f.updates.next(w.Ctx)
		w.Must(err)
		w.Must(f.mirror.push(w.Ctx, []change{c}))
	}
	return sent
}

func TestCopiesFollowAtAnyPaceAndAcrossReconnections(t *testing.T) {
	enginetest.Run(t, 16, func(w *enginetest.World) {
		source := w.Source(enginetest.Pick(w, enginetest.AppendOnly, enginetest.AddOnly, enginetest.General, enginetest.Shuffled, enginetest.Shuffled))
		hub, followers := feed.NewHub(10, 1<<20), make([]*follower, 3)
		for i := range followers {
			f := &follower{}
			first := f.connect(w, hub, source)
			m, copied, err := newMirror(w.Ctx, w.Env.Graph, f.updates.definition, table.Traits{}, table.Describe("copy"), first, func() {})
			f.mirror, f.copy, followers[i] = m, w.Keep(copied, err), f
			defer f.disconnect()
			w.Shadow(f.copy)
			w.Equal("the first snapshot", f.copy, w.Read(f.copy), w.Read(source))
		}
		for range 14 {
			var current []*follower
			for _, f := range followers {
				switch choice := w.Rand.IntN(12); {
				case choice == 0:
					f.pull(w)
					f.disconnect()
					w.Must(f.mirror.push(w.Ctx, f.connect(w, hub, source)))
					current = append(current, f)
				case choice < 4:
					f.pull(w)
				case choice < 8:
					for f.pull(w) {
						continue
					}
					current = append(current, f)
				}
			}
			want := w.Read(source)
			w.Step(1)
			for _, f := range current {
				w.Equal("the copy", f.copy, w.Read(f.copy), want)
			}
		}
	})
}

func TestAGrowingSnapshotReplacesRowsThatAreSentAgain(t *testing.T) {
	var keys remoteKeys
	for _, step := range []struct {
		update         barrage.Update
		removed, added barrage.Ranges
	}{
		{barrage.Update{Added: barrage.Span(10, 14)}, nil, barrage.Span(0, 4)},
		// The server also removes and shifts rows that it has not sent.
		{
			barrage.Update{Removed: barrage.Span(13, 1<<60), Shifts: []barrage.Shift{{Range: barrage.Range{Lo: 11, Hi: 1 << 50}, By: 5}}},
			barrage.Span(3, 4), nil,
		},
		{barrage.Update{Removed: barrage.Span(10, 11), Added: barrage.Span(17, 20)}, barrage.Span(0, 1).With(2, 3), barrage.Span(1, 4)},
	} {
		c, err := keys.translate(&step.update)
		if err != nil || len(c.removed.Minus(step.removed))+len(step.removed.Minus(c.removed))+len(c.added.Minus(step.added))+len(step.added.Minus(c.added)) > 0 {
			t.Fatalf("%+v gave %+v, %v", step.update, c, err)
		}
	}
}

// FuzzUpdates reads a stream whose schema is sound, from a server that is not.
func FuzzUpdates(f *testing.F) {
	empty := table.Flat(0, nil, nil, table.Describe("empty"))
	batch, err := records.Encode(exec.New(nil), nil, 0, 0, 0, true)
	if err != nil {
		f.Fatal(err)
	}
	shifted := barrage.Update{Removed: barrage.Span(1, 2), Shifts: []barrage.Shift{{Range: barrage.Range{Lo: 2, Hi: 9}, By: 3}}}
	f.Add((&barrage.Update{Added: barrage.Span(0, 5).With(7, 9)}).Encode(), shifted.Encode())
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var p pipe
		_ = p.send(&wire.Outgoing{Header: records.Unprefixed(records.Schema(empty, records.Layout{AsLists: true}))})
		_ = p.send(&wire.Outgoing{Header: batch.Header, Metadata: first})
		_ = p.send(&wire.Outgoing{Header: batch.Header, Metadata: second})
		us, err := newUpdates(&p)
		for size := int64(0); err == nil; {
			var c change
			if c, _, err = us.next(exec.New(nil)); err == nil {
				kept := barrage.Span(0, size).Minus(c.removed).Count()
				if size += c.added.Count() - c.removed.Count(); barrage.Span(0, size).Minus(c.added).Count() != kept {
					t.Fatalf("%+v does not fit %d rows", c, size)
				}
			}
		}
	})
}
