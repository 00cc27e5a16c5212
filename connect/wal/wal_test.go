package wal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func open(t testing.TB, dir string, segmentBytes int64) *Log {
	t.Helper()
	l, err := Open(dir, Options{SegmentBytes: segmentBytes})
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func commit(t testing.TB, l *Log, records ...string) (end Position) {
	t.Helper()
	for _, record := range records {
		var err error
		end, err = l.add([][]byte{[]byte(record)})
		check(t, err)
	}
	check(t, l.Wait(t.Context(), end))
	return end
}

func read(dir string, from Position) (records []string, err error) {
	err = Replay(context.Background(), dir, from, func(record []byte, _ Position) error {
		records = append(records, string(record))
		return nil
	})
	return records, err
}

func wantRecords(t testing.TB, dir string, from Position, want ...string) {
	t.Helper()
	got, err := read(dir, from)
	check(t, err)
	if !slices.Equal(got, want) {
		t.Fatalf("got %.200q, want %.200q", got, want)
	}
}

func TestReopenRollAndDrop(t *testing.T) {
	dir, large := filepath.Join(t.TempDir(), "a", "b"), strings.Repeat("x", 3*readAhead)
	l := open(t, dir, 40)
	first := commit(t, l, "one", "")
	second := commit(t, l, large, "two")
	_, err := Open(dir, Options{})
	wantError(t, err, ErrLocked)
	check(t, l.Close())
	_, err = l.Append(nil)
	wantError(t, err, ErrClosed)

	again := open(t, dir, 40)
	if again.End() != second || again.ID() != l.ID() {
		t.Fatal("reopened at", again.End(), "as", again.ID())
	}
	_, err = again.Commit(t.Context(), []byte("th"), []byte("ree"))
	check(t, err)
	wantRecords(t, dir, 0, "one", "", large, "two", "three")
	check(t, again.Drop(first))
	wantRecords(t, dir, first, large, "two", "three")
	check(t, again.Drop(second))
	wantRecords(t, dir, Oldest, "two", "three")
	_, err = read(dir, first)
	wantError(t, err, ErrDropped)
	_, err = read(dir, again.End()+1)
	wantError(t, err, ErrDamaged)

	end, err := again.Roll()
	check(t, err)
	check(t, again.Drop(end))
	wantRecords(t, dir, Oldest)
	wantRecords(t, dir, end)
}

func TestFollowManyWriters(t *testing.T) {
	const writers, each = 4, 300
	dir := t.TempDir()
	l := open(t, dir, 8000)
	r, err := OpenReader(dir, 0)
	check(t, err)
	defer r.Close() //nolint:errcheck // only read
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for i := range each {
				end, err := l.Append(fmt.Append(nil, w, i))
				if err == nil && i%20 == 0 {
					err = l.Wait(t.Context(), end)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	var next [writers]int
	for range writers * each {
		record, err := r.Follow(t.Context())
		check(t, err)
		w := int(record[0] - '0')
		if string(record) != fmt.Sprint(w, next[w]) {
			t.Fatalf("got %q after %v", record, next)
		}
		next[w]++
		check(t, Drop(dir, r.Position()))
	}
	running.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, err = r.Follow(ctx)
	wantError(t, err, context.Canceled)

	check(t, l.Close())
	check(t, os.RemoveAll(dir))
	_, err = r.Next()
	wantError(t, err, ErrDropped)
	commit(t, open(t, dir, 0), "new")
	_, err = r.Next()
	wantError(t, err, ErrDropped)
}

func TestFullDiskLosesNothing(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, 0)
	var old syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	limit := func(bytes uint64) {
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: old.Max}))
	}
	defer limit(old.Cur)

	limit(5 << 20)
	var want []string
	for {
		record := strings.Repeat(fmt.Sprint(len(want)%10), 300_000)
		if _, err := l.Append([]byte(record)); err != nil {
			wantError(t, err, ErrFull)
			break
		}
		want = append(want, record)
	}
	check(t, l.Wait(t.Context(), l.End()))
	limit(old.Cur)
	commit(t, l, "room again")

	// Where reserving does not bind the file system, it is the write that fails.
	limit(uint64(l.segment.offset(l.End())) + 20)
	end, err := l.Commit(t.Context(), []byte("in flight"))
	if err == nil || errors.Is(err, ErrFull) {
		t.Fatal("a record that may yet be stored gave", err)
	}
	_, err = l.Append([]byte("refused"))
	wantError(t, err, ErrFull)
	limit(old.Cur)
	check(t, l.Wait(t.Context(), end))
	commit(t, l, "last")
	wantRecords(t, dir, 0, append(want, "room again", "in flight", "last")...)
}

func TestFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	_, _, err := ReadFile(path, "note", 2)
	wantError(t, err, fs.ErrNotExist)
	check(t, WriteFile(path, "note", 2, func(w io.Writer) error { _, err := io.WriteString(w, "kept"); return err }))
	wantError(t, WriteFile(path, "note", 2, func(io.Writer) error { return io.ErrShortWrite }), io.ErrShortWrite)
	if data, version, err := ReadFile(path, "note", 3); string(data) != "kept" || version != 2 {
		t.Fatal(data, version, err)
	}
	_, _, err = ReadFile(path, "note", 1)
	wantError(t, err, ErrVersion)
	_, _, err = ReadFile(path, "other", 2)
	wantError(t, err, ErrDamaged)
	whole, err := os.ReadFile(path)
	check(t, err)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, data := range [][]byte{flipped, whole[:i]} {
			check(t, os.WriteFile(path, data, 0o600))
			_, _, err = ReadFile(path, "note", 2)
			wantError(t, err, ErrDamaged)
		}
	}
}

func TestVersionOneStillOpens(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	l := open(t, dir, 0)
	commit(t, l, "four")
	wantRecords(t, dir, 0, "one", "two", "three", "four")
	if data, _, err := ReadFile(filepath.Join(dir, "note"), "note", 1); string(data) != "kept" {
		t.Fatal(data, err)
	}
	_, err := l.segment.file.WriteAt([]byte{2}, 8)
	check(t, errors.Join(err, l.Close()))
	_, err = Open(dir, Options{})
	wantError(t, err, ErrVersion)
}
