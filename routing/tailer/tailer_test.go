package tailer

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"deephavengo/connect/wal"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/routing/binlog"
	"deephavengo/routing/block"
	rt "deephavengo/routing/routingtest"
	"deephavengo/routing/schema"
	"deephavengo/routing/store"
)

var here = store.Location{Namespace: "NS", Table: "T", Internal: "w", Partition: "day.1"}

const severalBlocks = 300_000

type rig struct {
	*rt.Cluster
	logs   string
	tailer *Tailer
	stop   func()
}

func newRig(t *testing.T) *rig {
	r := &rig{Cluster: rt.New(t, "a: storage: one"), logs: t.TempDir()}
	r.Start("a")
	r.define(false)
	r.tail()
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) define(grow bool, more ...block.Column) {
	columns := append([]block.Column{{Name: "N", Type: dtype.Long}, {Name: "S", Type: dtype.String}}, more...)
	rt.Must(schema.Define(r.T.Context(), r.Source, "NS", "T", &schema.Schema{Kind: schema.Partitioned, PartitionColumn: "Day", Columns: columns}, grow))(r.T)
}

func (r *rig) tail() {
	r.tailer = &Tailer{Folders: []string{r.logs}, Source: r.Source, Network: r.Network, Log: slog.New(slog.DiscardHandler)}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.tailer.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
}

func (r *rig) path(suffix string) string {
	return filepath.Join(r.logs, binlog.Name(here, binlog.CSV)+suffix)
}

func (r *rig) write(suffix, text string) {
	file := rt.Must(os.OpenFile(r.path(suffix), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(r.T)
	rt.Must(file.WriteString(text))(r.T)
	rt.Check(r.T, file.Close())
}

func (r *rig) rename(from, to string) { rt.Check(r.T, os.Rename(r.path(from), r.path(to))) }

func (r *rig) expect(server string, rows int64) {
	r.T.Helper()
	rt.ExpectNumbers(r.T, r.Servers[server], here, rows)
}

func TestBinaryLogSurvivesRestartsAndANewServer(t *testing.T) {
	r := newRig(t)
	log := rt.Must(binlog.Open(r.logs, here))(t)
	add := func(lo, hi int64) { rt.Check(t, log.Append(exec.New(nil), rt.Numbers(t, lo, hi), true)) }
	add(0, 10)
	r.expect("a", 10)
	r.stop()
	add(10, 20)
	r.tail()
	r.expect("a", 20)
	if sent := r.tailer.Rows.Load(); sent != 10 {
		t.Errorf("the second tailer read %d rows", sent)
	}

	r.stop()
	r.Stop("a")
	r.Route("b: storage: two")
	r.Start("b")
	r.tail()
	r.expect("b", 20)

	rt.Check(t, log.Close())
	rt.Check(t, os.RemoveAll(filepath.Join(r.logs, binlog.Name(here, binlog.Binary))))
	log = rt.Must(binlog.Open(r.logs, here))(t)
	add(20, 25)
	r.expect("b", 25)
	rt.Check(t, log.Close())
}

func TestBinaryLogLeavesOutAnAppendThatWasCutShort(t *testing.T) {
	r := newRig(t)
	killed := rt.Must(wal.Open(filepath.Join(r.logs, binlog.Name(here, binlog.Binary)), wal.Options{}))(t)
	rt.Check(t, block.EncodeWhole(exec.New(nil), rt.Numbers(t, -severalBlocks, 0), func(b block.Block) (err error) {
		if b.Unfinished() {
			_, err = killed.Commit(t.Context(), b)
		}
		return err
	}))
	rt.Check(t, killed.Close())
	log := rt.Must(binlog.Open(r.logs, here))(t)
	rt.Check(t, log.Append(exec.New(nil), rt.Numbers(t, 0, severalBlocks), true))
	rt.Check(t, log.Close())
	r.expect("a", severalBlocks)
}

func TestANewBinaryLogDoesNotCompleteAnAppendOfTheOldOne(t *testing.T) {
	r := newRig(t)
	r.stop()
	rt.Check(t, block.EncodeWhole(exec.New(nil), rt.Numbers(t, -severalBlocks, 0), func(b block.Block) (err error) {
		if b.Unfinished() {
			_, err = r.Servers["a"].Append(t.Context(), here, []block.Block{b})
		}
		return err
	}))
	log := rt.Must(binlog.Open(r.logs, here))(t)
	rt.Check(t, log.Append(exec.New(nil), rt.Numbers(t, 0, 5), true))
	rt.Check(t, log.Close())
	r.tail()
	later := here
	later.Generation++
	rt.ExpectNumbers(t, r.Servers["a"], later, 5)
}

func TestBinaryLogOfVersion1(t *testing.T) {
	r := newRig(t)
	r.stop()
	rt.Check(t, os.CopyFS(r.logs, os.DirFS("testdata/v1")))
	r.tail()
	r.expect("a", 5)
}

func TestCSVHalfLinesAndBadLines(t *testing.T) {
	r := newRig(t)
	r.write("", "\uFEFFS, N\r\n5\" disk,0\r\n\n\"two\nlines, \"\"quoted\"\"\",1\nx,many\nx,2\n\"open\n")
	r.expect("a", 3)
	r.write("", "still\",3\nx,")
	r.expect("a", 4)
	r.stop()
	r.write("", "4\nx,9")
	r.rename("", ".1")
	r.write("", "N\n5\n")
	r.tail()
	r.expect("a", 6)
	if rejected := string(rt.Must(os.ReadFile(filepath.Join(r.logs, binlog.Name(here, "rejected"))))(t)); rejected != "x,many\nx,9\n" {
		t.Errorf("rejected %q", rejected)
	}
}

func TestCSVRotations(t *testing.T) {
	r, next := newRig(t), int64(0)
	rows := func(suffix, header string) {
		r.write(suffix, fmt.Sprintf("%s%d\n%d\n", header, next, next+1))
		next += 2
	}
	for _, stopped := range []bool{false, true} {
		step := func(change func()) {
			if stopped {
				r.stop()
			}
			if change(); stopped {
				r.tail()
			}
			r.expect("a", next)
		}
		step(func() { rows(".0001", "N\n"); rows(".0002", "N\n") })
		step(func() { rows(".0002", ""); rows("", "N\n") })
		step(func() { // deleted once read
			for _, suffix := range []string{".0001", ".0002", ""} {
				rt.Check(t, os.Remove(r.path(suffix)))
			}
			rows("", "N\n")
		})
		step(func() { // renamed twice
			rows("", "")
			r.rename("", ".1")
			rows("", "N\n")
			r.rename(".1", ".2")
			r.rename("", ".1")
			rows("", "N\n")
		})
		step(func() { // copied and truncated
			rows("", "")
			r.rename(".2", ".3")
			r.rename(".1", ".2")
			r.write(".1", string(rt.Must(os.ReadFile(r.path("")))(t)))
			rt.Check(t, os.Truncate(r.path(""), 0))
			rows("", "N\n")
		})
		for _, suffix := range []string{".3", ".2", ".1", ""} {
			rt.Check(t, os.Remove(r.path(suffix)))
		}
	}
}

func TestACopyThatMissedTheLastLineIsNotReadAgain(t *testing.T) {
	r := newRig(t)
	r.write("", "N\n0\n1\n2\n")
	r.expect("a", 3)
	r.stop()
	r.write(".1", "N\n0\n1\n")
	rt.Check(t, os.Truncate(r.path(""), 0))
	r.write("", "N\n3\n")
	r.tail()
	r.expect("a", 4)
}

func TestALogThatLostItsFirstFileMovesToAnotherServer(t *testing.T) {
	r := newRig(t)
	r.Route("a: storage: one, claims: [{namespace: NS}]", "b: storage: two")
	r.Start("b")
	r.write(".1", "N\n0\n1\n")
	r.write("", "N\n2\n")
	r.expect("a", 3)
	r.stop()
	rt.Check(t, os.Remove(r.path(".1")))
	r.write("", "3\n")
	r.Route("a: storage: one", "b: storage: two, claims: [{namespace: NS}]")
	r.tail()
	r.expect("b", 4)
}

func TestLogWaitsForAColumn(t *testing.T) {
	r := newRig(t)
	r.write("", "N,Extra\n0,1.5\n")
	rt.Eventually(t, "the tailer complains", func() bool { return strings.Contains(fmt.Sprint(r.tailer.Problem()), `"Extra", which the table lacks`) })
	r.define(true, block.Column{Name: "Extra", Type: dtype.Double})
	r.expect("a", 1)
	rt.Eventually(t, "the tailer is well", func() bool { return r.tailer.Problem() == nil })
}

// However a file is cut into reads, its records are the same.
func FuzzRecords(f *testing.F) {
	f.Add([]byte("a,\"b\n\"\"c\"\n5\" x\n \"\n\",\n\"open\n"), 7)
	f.Fuzz(func(t *testing.T, text []byte, cut int) {
		ends := map[int]bool{0: true}
		last := 0
		for length := recordEnd(text); length > 0; length = recordEnd(text[last:]) {
			last += length
			ends[last] = true
		}
		cut = min(max(cut, 0), len(text))
		if end := recordsEnd(text[:cut]); recordsEnd(text) != last || !ends[end] || end > 0 && !bytes.HasSuffix(text[:end], []byte("\n")) {
			t.Fatalf("%q cut at %d ends at %d, and whole at %d", text, cut, end, recordsEnd(text))
		}
	})
}
