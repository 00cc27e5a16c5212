package wal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"hash/crc32"
	"io"
	"os"

	"deephavengo/connect/disk"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

const fileMagic = "DHGOFILE"

// WriteFile replaces a file with what fill writes, under a kind, a version and a checksum. After a crash the file is
// wholly old or wholly new. Calls for one path must not overlap.
func WriteFile(path, kind string, version uint32, fill func(io.Writer) error) error {
	return blame(replace(path, func(file io.Writer) error {
		sum := crc32.New(castagnoli)
		w := bufio.NewWriterSize(io.MultiWriter(file, sum), 64<<10)
		_, _ = w.Write(little.AppendUint32(filePrefix(kind), version)) // Flush reports the error
		if err := fill(w); err != nil {
			return err
		}
		if err := w.Flush(); err != nil {
			return err
		}
		_, err := file.Write(little.AppendUint32(nil, sum.Sum32()))
		return err
	}))
}

// ReadFile reads what WriteFile wrote. It refuses another kind, and a version above newest.
func ReadFile(path, kind string, newest uint32) (data []byte, version uint32, err error) {
	if info, err := os.Stat(path); err == nil {
		if err := mem.Check(int(info.Size()), 1); err != nil {
			return nil, 0, err
		}
	}
	if data, err = os.ReadFile(path); err != nil {
		return nil, 0, blame(err)
	}
	if !intact(data) {
		return nil, 0, damaged(path, "it does not match its checksum")
	}
	data, ok := bytes.CutPrefix(data[:len(data)-4], filePrefix(kind))
	if !ok || len(data) < 4 {
		return nil, 0, fault.Input("%w: %s is no %s", ErrDamaged, path, kind)
	}
	if version = little.Uint32(data); version > newest {
		return nil, 0, unknownVersion(path, version, newest)
	}
	return data[4:], version, nil
}

// WriteJSON is WriteFile for a value as JSON.
func WriteJSON(path, kind string, version uint32, value any) error {
	return WriteFile(path, kind, version, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON(path, kind string, newest uint32, into any) error {
	data, _, err := ReadFile(path, kind, newest)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return damaged(path, "%v", err)
	}
	return nil
}

func filePrefix(kind string) []byte { return []byte(fileMagic + kind + "\x00") }

func replace(path string, fill func(io.Writer) error) error {
	return disk.Replace(path, disk.Options{Durable: true, Sole: true}, func(draft *os.File) error { return fill(draft) })
}
