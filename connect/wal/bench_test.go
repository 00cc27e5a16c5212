package wal

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const eventBytes = 48

var batchSizes = []int{1, 100, 1 << 20 / eventBytes}

func eachBatchSize(b *testing.B, run func(b *testing.B, record []byte)) {
	for _, events := range batchSizes {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			b.SetBytes(int64(events * eventBytes))
			run(b, make([]byte, events*eventBytes))
			b.ReportMetric(float64(b.N*events)/b.Elapsed().Seconds(), "events/s")
		})
	}
}

func BenchmarkAppend(b *testing.B) {
	eachBatchSize(b, func(b *testing.B, record []byte) {
		l := open(b, b.TempDir(), 0)
		for range b.N {
			if _, err := l.Append(record); err != nil {
				b.Fatal(err)
			}
		}
		check(b, l.drain())
	})
}

func BenchmarkCommit(b *testing.B) {
	eachBatchSize(b, func(b *testing.B, record []byte) {
		l := open(b, b.TempDir(), 0)
		for b.Loop() {
			_, err := l.Commit(b.Context(), record)
			check(b, err)
		}
	})
}

// BenchmarkSyncedWrites is the baseline: the same bytes, written and synced with no log.
func BenchmarkSyncedWrites(b *testing.B) {
	eachBatchSize(b, func(b *testing.B, record []byte) {
		file, err := os.Create(filepath.Join(b.TempDir(), "plain"))
		check(b, err)
		for b.Loop() {
			_, err := file.Write(record)
			check(b, err)
			check(b, file.Sync())
		}
		check(b, file.Close())
	})
}
