package wal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"deephavengo/connect/disk"
)

const (
	segmentMagic       = "DHGO-LOG"
	segmentHeaderBytes = 40
)

type identity [16]byte

// segment is one open file of a log.
type segment struct {
	file *os.File
	log  identity
	base Position
}

func segmentPath(dir string, base Position) string {
	return filepath.Join(dir, fmt.Sprintf("%020d.log", base))
}

// listSegments gives the positions where segments start, in order.
func listSegments(dir string) ([]Position, error) {
	entries, err := os.ReadDir(dir)
	var bases []Position
	for _, entry := range entries {
		digits, isLog := strings.CutSuffix(entry.Name(), ".log")
		if base, err := strconv.ParseUint(digits, 10, 63); isLog && len(digits) == 20 && err == nil {
			bases = append(bases, Position(base))
		}
	}
	return bases, err
}

func createSegment(dir string, log identity, base Position) (*segment, error) {
	head := append(little.AppendUint32([]byte(segmentMagic), formatVersion), log[:]...)
	head = withChecksum(little.AppendUint64(head, uint64(base)))
	path := segmentPath(dir, base)
	if err := replace(path, func(w io.Writer) error { _, err := w.Write(head); return err }); err != nil {
		return nil, err
	}
	return openSegment(dir, base, os.O_RDWR)
}

func openSegment(dir string, base Position, mode int) (*segment, error) {
	file, err := os.OpenFile(segmentPath(dir, base), mode, 0)
	if err != nil {
		return nil, err
	}
	head := make([]byte, segmentHeaderBytes)
	switch _, err = file.ReadAt(head, 0); {
	case err != nil && !errors.Is(err, io.EOF):
	case err != nil || string(head[:8]) != segmentMagic:
		err = damaged(file.Name(), "it does not start as a log does")
	case little.Uint32(head[8:]) != formatVersion:
		err = unknownVersion(file.Name(), little.Uint32(head[8:]), formatVersion)
	case !intact(head) || Position(little.Uint64(head[28:])) != base:
		err = damaged(file.Name(), "its header does not match its checksum or its name")
	default:
		return &segment{file, identity(head[12:28]), base}, nil
	}
	return nil, errors.Join(err, file.Close())
}

// offset is where a position lies in the file.
func (s *segment) offset(p Position) int64 { return segmentHeaderBytes + int64(p-s.base) }

// Drop deletes the segments that end at or before a position, except the last. It needs no lock.
func Drop(dir string, before Position) error {
	bases, err := listSegments(dir)
	for i := 0; err == nil && i+1 < len(bases) && bases[i+1] <= before; i++ {
		if err = os.Remove(segmentPath(dir, bases[i])); err == nil || errors.Is(err, fs.ErrNotExist) {
			err = disk.SyncFolder(dir) // each in turn, so that a power cut leaves no gap
		}
	}
	return blame(err)
}

// The mark notes how far a log is on disk. It is written after each sync and before anybody is told, but is not
// itself synced: it is exact after a kill, and a lower bound after a power cut.
const (
	markName  = "durable"
	markBytes = 28
)

func writeMark(file *os.File, log identity, p Position) error {
	_, err := file.WriteAt(withChecksum(little.AppendUint64(append(make([]byte, 0, markBytes), log[:]...), uint64(p))), 0)
	return err
}

// readMark returns false when there is no readable mark, which is no error: the records can speak for themselves.
func readMark(dir string) (identity, Position, bool) {
	data, _ := os.ReadFile(filepath.Join(dir, markName))
	return parseMark(data)
}

func parseMark(data []byte) (identity, Position, bool) {
	if len(data) != markBytes || !intact(data) {
		return identity{}, 0, false
	}
	return identity(data[:16]), Position(little.Uint64(data[16:])), true
}
