package queue_test

import (
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deephavengo/connect/wal"
	"deephavengo/queue"
)

var intsCodec = queue.Codec[[]int]{
	Append: func(dst []byte, value *[]int) []byte {
		text, _ := json.Marshal(*value)
		return append(dst, text...)
	},
	Decode: func(src []byte) (value []int, err error) { return value, json.Unmarshal(src, &value) },
}

// crashImage copies a quiet queue's directory as a crash would leave it.
func crashImage(t *testing.T, dir string) string {
	image := t.TempDir()
	must(t, os.CopyFS(image, os.DirFS(dir)))
	return image
}

func lastLog(t *testing.T, dir string) string {
	logs, err := filepath.Glob(filepath.Join(dir, "*.log"))
	must(t, err)
	return logs[len(logs)-1]
}

var update = flag.Bool("update", false, "write the fixture of the current format")

// writeHistory leaves a snapshot, and a log with every kind of step.
func writeHistory(t *testing.T, dir string) {
	stages := []handler{recording(func(t *tx, event int) error {
		if t.Emit("b", event); event == 0 {
			t.State = nil
		}
		return nil
	}), failOn(2)}
	o := options{Path: dir, Stages: 2}
	q := open(t, o)
	q.put("a", 1)
	must(t, q.Close())
	q = open(t, o)
	must(t, q.Consume(1, stages...))
	q.put("a", 2, 2, 3)
	q.put("gone", 0)
	for range 2 {
		q.joinHeld()
		_, err := q.Skip("b")
		must(t, err)
	}
	q.ClearDeadLetters(1)
	q.Pause("late")
	q.put("late", 4)
	q.joinHeld()
}

func TestRecovery(t *testing.T) {
	const fixture = "testdata/v1"
	dir := t.TempDir()
	if writeHistory(t, dir); *update {
		must(t, os.CopyFS(fixture, os.DirFS(dir)))
	}
	for _, source := range []string{dir, fixture} {
		o := options{Path: crashImage(t, source), Stages: 2}
		for range 2 { // from the log, and then from the snapshot of Close
			q := open(t, o)
			q.expect(0, "a", 1, 2, 2, 3)
			q.expect(0, "gone")
			if b, _ := q.State(1, "b"); len(b) != 3 {
				t.Fatal(b)
			}
			if b, dead := q.Backlog(), q.DeadLetters(); len(b) != 1 || b[0].Head != 4 || len(dead) != 1 || dead[0].Err.Error() != "planned" {
				t.Fatal(b, dead)
			}
			must(t, q.Close())
		}
	}
}

func refusal(dir string) error {
	_, err := queue.Open(options{Path: dir, InPlace: true, States: intsCodec})
	return err
}

func TestADirectoryHasOneOwner(t *testing.T) {
	dir := t.TempDir()
	if open(t, options{Path: dir}); !errors.Is(refusal(dir), wal.ErrLocked) {
		t.Fatal(refusal(dir))
	}
}

func TestDamageIsReported(t *testing.T) {
	dir := t.TempDir()
	q := open(t, options{Path: dir})
	q.put("first", 1)
	must(t, q.Close())
	q = open(t, options{Path: dir})
	q.put("middle", 2)
	q.put("last", 3)
	spoil := func(path, text string) {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte(strings.Replace(string(data), text, strings.ToUpper(text), 1)), 0o600))
	}
	for name, damage := range map[string]func(image string){
		"log":         func(image string) { spoil(lastLog(t, image), "middle") },
		"snapshot":    func(image string) { spoil(filepath.Join(image, "snapshot"), "first") },
		"no log":      func(image string) { must(t, os.Remove(lastLog(t, image))) },
		"no snapshot": func(image string) { must(t, os.Remove(filepath.Join(image, "snapshot"))) },
	} {
		image := crashImage(t, dir)
		damage(image)
		if err := refusal(image); !errors.Is(err, wal.ErrDamaged) && !errors.Is(err, wal.ErrDropped) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	log, err := wal.Open(dir, wal.Options{})
	must(t, err)
	_, err = log.Append([]byte{2, 1})
	must(t, errors.Join(err, log.Close()))
	if err := refusal(dir); !errors.Is(err, wal.ErrVersion) {
		t.Fatal(err)
	}
}

func TestATornWriteLosesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	q := open(t, options{Path: dir})
	q.put("a", 1, 2)
	must(t, q.PutBatch(t.Context(), []item{{"a", 3}, {"torn", 4}}))
	data, err := os.ReadFile(lastLog(t, dir))
	must(t, err)
	for cut, end := 0, strings.Index(string(data), "torn"); cut < 30; cut++ {
		image := crashImage(t, dir)
		must(t, errors.Join(os.Remove(filepath.Join(image, "durable")), os.Truncate(lastLog(t, image), int64(end-cut))))
		q := open(t, options{Path: image})
		must(t, q.Consume(1, recording(nil)))
		q.put("a", 5)
		q.join()
		q.expect(0, "a", 1, 2, 5)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("k", 1<<16)
	q := open(t, options{Path: dir})
	must(t, q.Consume(1, recording(nil)))
	var unlimited syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: unlimited.Max}))
	var want []int
	var err error
	for i := 0; err == nil; i++ {
		if err = q.Put(t.Context(), long, i); err == nil {
			want = append(want, i)
		}
	}
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited))
	if !errors.Is(err, wal.ErrFull) {
		t.Fatal(err)
	}
	q.put(long, -1)
	q.join()
	open(t, options{Path: crashImage(t, dir)}).expect(0, long, append(want, -1)...)
}

func TestSnapshotsBoundTheLog(t *testing.T) {
	dir := t.TempDir()
	q := open(t, options{Path: dir, SnapshotBytes: 1 << 10})
	must(t, q.Consume(1, func(*tx, []int) error { return nil }))
	first := lastLog(t, dir)
	eventually(t, func() bool {
		q.put("a", 1)
		_, err := os.Stat(first)
		return err != nil
	})
}

func TestNaNIsNoKey(t *testing.T) {
	t.Run("durable", func(t *testing.T) { refuseNaN(t, t.TempDir()) })
	t.Run("in memory", func(t *testing.T) { refuseNaN(t, "") })
}

func refuseNaN(t *testing.T, path string) {
	q, err := queue.Open(queue.Options[float64, int, int]{Path: path, Retry: queue.Retry{Attempts: 1}})
	must(t, err)
	if q.Put(t.Context(), math.NaN(), 1) == nil || q.TryPut(math.NaN(), 1) || q.PutAll(t.Context(), math.NaN(), []int{1}) == nil ||
		q.PutBatch(t.Context(), []queue.Item[float64, int]{{Key: math.NaN(), Event: 1}}) == nil {
		t.Error("a put took NaN")
	}
	must(t, q.Consume(1, func(tx *queue.Tx[float64, int, int], _ []int) error {
		tx.Put(math.NaN(), 1)
		return nil
	}))
	must(t, q.Put(t.Context(), 1, 1))
	if err := q.Join(t.Context()); !errors.Is(err, queue.ErrHeld) {
		t.Errorf("a handler put NaN, and Join gave %v", err)
	}
	must(t, q.Close())
}
