package wal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// sample is a log of two groups, as it lies on disk.
type sample struct {
	records         []string
	ends            []int // in the file
	data            []byte
	earlyMark, mark []byte // after the first group, and after the second
}

const firstGroup = 2

func newSample(t testing.TB) sample {
	s := sample{records: []string{"one", "two", "three", "four", "five"}}
	dir := t.TempDir()
	load := func(path string) []byte {
		data, err := os.ReadFile(path)
		check(t, err)
		return data
	}
	l := open(t, dir, 0)
	commit(t, l, s.records[:firstGroup]...)
	s.earlyMark = load(filepath.Join(dir, markName))
	commit(t, l, s.records[firstGroup:]...)
	check(t, l.Close())
	s.mark, s.data = load(filepath.Join(dir, markName)), load(segmentPath(dir, 0))
	end := segmentHeaderBytes
	for _, record := range s.records {
		end += headerBytes + len(record)
		s.ends = append(s.ends, end)
	}
	return s
}

func plant(t testing.TB, dir string, data, mark []byte) {
	check(t, errors.Join(os.WriteFile(segmentPath(dir, 0), data, 0o600), os.WriteFile(filepath.Join(dir, markName), mark, 0o600)))
}

func TestTornWriteAtEveryOffset(t *testing.T) {
	s, dir := newSample(t), t.TempDir()
	for at := s.ends[firstGroup-1]; at < len(s.data); at++ {
		whole, _ := slices.BinarySearch(s.ends, at+1)
		hole := bytes.Clone(s.data) // later blocks of a group can reach the disk before earlier ones
		hole[at] ^= 0xff
		for _, data := range [][]byte{s.data[:at], hole, append(s.data[:at:at], bytes.Repeat([]byte{0xa5}, 99)...)} {
			if len(data) > at && data[at] == s.data[at] {
				continue
			}
			plant(t, dir, data, s.earlyMark)
			wantRecords(t, dir, 0, s.records[:whole]...)
			l := open(t, dir, 1000)
			commit(t, l, "after") // as long as "three", so that an uncut "four" would return
			wantRecords(t, dir, 0, append(s.records[:whole:whole], "after")...)
			check(t, l.Close())
		}
	}
}

func TestDamageAtEveryOffset(t *testing.T) {
	s, dir := newSample(t), t.TempDir()
	refused := func(data, mark []byte) {
		plant(t, dir, data, mark)
		_, opening := Open(dir, Options{})
		_, reading := read(dir, 0)
		for _, err := range []error{opening, reading} {
			if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrVersion) {
				t.Fatalf("got %v for %x", err, data)
			}
		}
	}
	for at := range s.data {
		flipped := bytes.Clone(s.data)
		flipped[at] ^= 4
		refused(flipped, s.mark)
		refused(s.data[:at], s.mark)
		if at < s.ends[firstGroup-1] {
			refused(flipped, nil) // the second group shows that the first had been synced
		}
	}
}

func TestMissingSegments(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, 1)
	first, second := commit(t, l, "one"), commit(t, l, "two")
	commit(t, l, "three")
	check(t, l.Close())
	check(t, os.Remove(segmentPath(dir, first)))
	_, err := read(dir, 0)
	wantError(t, err, ErrDamaged)
	for _, base := range []Position{second, 0} {
		check(t, os.Remove(segmentPath(dir, base)))
		_, err = Open(dir, Options{})
		wantError(t, err, ErrDamaged)
	}
}

// Whatever bytes overwrite a segment, a reader gives a prefix of the records, and all of them or an error if marked.
func FuzzReader(f *testing.F) {
	s, dir := newSample(f), f.TempDir()
	f.Add([]byte{}, uint8(0), true)
	f.Add(s.data[segmentHeaderBytes:], uint8(s.ends[0]), false)
	f.Add(bytes.Repeat([]byte{0xff}, 40), uint8(s.ends[2]), true)
	f.Fuzz(func(t *testing.T, patch []byte, at uint8, marked bool) {
		data := append(bytes.Clone(s.data), make([]byte, 300)...)
		copy(data[at:], patch)
		var mark []byte
		if marked {
			mark = s.mark
		}
		plant(t, dir, data, mark)
		got, err := read(dir, 0)
		if len(got) > len(s.records) || !slices.Equal(got, s.records[:len(got)]) || marked && err == nil && len(got) < len(s.records) {
			t.Fatal(got, err)
		}
	})
}

func TestFollowAWriterThatIsKilled(t *testing.T) {
	if dir := os.Getenv("LOG_TO_KILL"); dir != "" {
		l := open(t, dir, 20_000)
		records, err := read(dir, 0)
		check(t, err)
		for n := len(records); n < 1e6; n++ {
			end, err := l.Append(fmt.Appendf(nil, "%0100d", n))
			if n%16 == 0 {
				err = errors.Join(err, l.Wait(t.Context(), end))
			}
			check(t, err)
		}
		return
	}
	dir := t.TempDir()
	check(t, open(t, dir, 0).Close())
	r, err := OpenReader(dir, 0)
	check(t, err)
	defer r.Close() //nolint:errcheck // only read
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for run, n := 0, 0; run < 5; run++ {
		stored, err := read(dir, 0)
		check(t, err)
		writer := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestFollowAWriterThatIsKilled$")
		writer.Env = append(os.Environ(), "LOG_TO_KILL="+dir)
		check(t, writer.Start())
		for ; n < len(stored)+77*run+1; n++ {
			if record, err := r.Follow(ctx); string(record) != fmt.Sprintf("%0100d", n) {
				t.Fatalf("record %d is %q, %v", n, record, err)
			}
		}
		_, err = Open(dir, Options{})
		wantError(t, err, ErrLocked)
		check(t, writer.Process.Kill())
		_ = writer.Wait()
	}
}
