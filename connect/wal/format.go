// Package wal is the durable log under queues and routing. A log is a directory of segment files, with one writer
// and any number of readers in any process. Whatever happens to the writer, the log holds a prefix of the records
// that were appended, and that prefix includes every record that was waited for. docs/log.md gives the format.
package wal

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"syscall"

	"deephavengo/engine/fault"
)

// Position counts the bytes since the log began. A record is known by the position where it ends.
type Position uint64

// Oldest starts a reader at the first record that has not been dropped.
const Oldest Position = math.MaxUint64

// MaxRecord is the size of the largest record, in bytes.
const MaxRecord = 1 << 30

// Errors to match with errors.Is.
var (
	ErrLocked  = errors.New("the directory is in use")
	ErrFull    = errors.New("the disk is full")
	ErrDamaged = errors.New("stored data is damaged")
	ErrDropped = errors.New("the records are gone")
	ErrVersion = errors.New("unknown format version")
	ErrClosed  = errors.New("the log is closed")
)

const (
	formatVersion = 1
	headerBytes   = 16
)

var (
	little     = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// withChecksum appends the checksum that intact checks.
func withChecksum(data []byte) []byte { return little.AppendUint32(data, checksum(data)) }

func intact(data []byte) bool {
	n := len(data) - 4
	return n >= 0 && checksum(data[:n]) == little.Uint32(data[n:])
}

// header starts a record. Its size counts the header, so that zeros are never a record.
type header []byte

func (h header) size() int          { return int(little.Uint32(h)) }
func (h header) payloadSum() uint32 { return little.Uint32(h[4:]) }

// unsynced is how many bytes before this record were not yet on disk when it was written.
func (h header) unsynced() Position { return Position(little.Uint32(h[8:])) }

func appendHeader(to []byte, size int, payloadSum uint32) []byte {
	return little.AppendUint64(little.AppendUint32(little.AppendUint32(to, uint32(size)), payloadSum), 0)
}

// sum covers the log and the position, so a record that is copied elsewhere, or into a payload, does not pass.
func (h header) sum(log identity, at Position) uint32 {
	return crc32.Update(little.Uint32(log[:])^uint32(at)^uint32(at>>32), castagnoli, h[:12])
}

func (h header) valid(log identity, at Position) bool {
	return h.size() >= headerBytes && h.size() <= headerBytes+MaxRecord && little.Uint32(h[12:]) == h.sum(log, at)
}

// seal completes the headers of records that go to disk together, starting at a position.
func seal(group []byte, log identity, at Position) {
	for offset := 0; offset < len(group); {
		h := header(group[offset:])
		little.PutUint32(h[8:], uint32(offset))
		little.PutUint32(h[12:], h.sum(log, at+Position(offset)))
		offset += h.size()
	}
}

func damaged(path, format string, args ...any) error {
	return fault.Input("%w: %s: "+format, append([]any{ErrDamaged, path}, args...)...)
}

func unknownVersion(path string, found, newest uint32) error {
	return fault.Input("%w: %s has version %d, and this release reads up to %d", ErrVersion, path, found, newest)
}

// blame marks an error of the file system as the user's to correct.
func blame(err error) error {
	switch {
	case err == nil, errors.Is(err, fault.ErrInput), errors.Is(err, fault.ErrMemory), errors.Is(err, fault.ErrBug),
		errors.Is(err, fault.ErrCancelled):
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fault.Input("%w: %w", ErrFull, err)
	}
	return fault.Input("%w", err)
}
