// Package files has what all file formats share: loading with decompression, atomic replacement, and progress.
package files

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
)

const (
	// stepBytes is how much is read between looks at the context.
	stepBytes = 1 << 20
	// A file may unpack to MostExpansion times its size, or to FreeExpansionBytes if that is more.
	MostExpansion      = 500
	FreeExpansionBytes = 256 << 20
	utf8Mark           = "\xEF\xBB\xBF"
)

// Text is a file's contents, for the caller to free.
type Text struct {
	mem.Array[byte]
	// Cut says that the file may have more.
	Cut bool
}

// String views the text without a byte order mark.
func (t *Text) String() string {
	return strings.TrimPrefix(unsafe.String(unsafe.SliceData(t.Values), len(t.Values)), utf8Mark)
}

// Load reads a file, unpacks it and converts it to UTF-8, which it does not check. An empty encoding stands for UTF-8,
// or UTF-16 with a byte order mark.
func Load(ctx *exec.Context, path, encoding string, progress *Progress) (*Text, error) {
	return LoadHead(ctx, path, encoding, math.MaxInt, progress)
}

// LoadHead is Load that stops once it has the most bytes that are wanted.
func LoadHead(ctx *exec.Context, path, encoding string, most int, progress *Progress) (*Text, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	defer opened.Close() //nolint:errcheck // only read
	text := new(Text)
	if err := text.load(ctx, opened, encoding, most, progress); err != nil {
		text.Free()
		return nil, Blame(err)
	}
	return text, nil
}

// Blame marks the error of a file or of a library as the user's to correct.
func Blame(err error) error {
	for _, marker := range []error{nil, fault.ErrInput, fault.ErrMemory, fault.ErrCancelled, fault.ErrBug} {
		if errors.Is(err, marker) {
			return err
		}
	}
	return fault.Input("%w", err)
}

func (t *Text) load(ctx *exec.Context, opened *os.File, encoding string, most int, progress *Progress) error {
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	progress.Expect(info.Size())
	counted := &countingReader{File: opened, progress: progress}
	raw := bufio.NewReader(counted)
	unpacked, err := unpack(raw, counted, info.Size())
	if err != nil {
		return err
	}
	if closer, ok := unpacked.(io.Closer); ok {
		defer closer.Close() //nolint:errcheck // only read
	}
	decoded, marksFaults, err := decode(bufio.NewReader(unpacked), encoding)
	if err != nil {
		return err
	}
	if decoded == io.Reader(raw) && info.Mode().IsRegular() && info.Size() > stepBytes {
		t.Cut = int(info.Size()) > most
		return t.readParallel(ctx, counted, min(int(info.Size()), most))
	}
	for {
		if err := errors.Join(ctx.Err(), t.Reserve(stepBytes/16)); err != nil {
			return err
		}
		size := len(t.Values)
		if size > max(FreeExpansionBytes, MostExpansion*int(counted.read.Load())) {
			return fault.Input("it unpacks to more than %d times its size; unpack it first if that is meant", MostExpansion)
		}
		n, err := decoded.Read(t.Values[size:min(size+stepBytes, cap(t.Values))])
		t.Values = t.Values[:size+n]
		if from := max(size-2, 0); marksFaults {
			if at := bytes.Index(t.Values[from:], []byte("\uFFFD")); at >= 0 {
				return fault.Input("line %d: the text is not in the encoding %q", 1+bytes.Count(t.Values[:from+at], []byte("\n")), encoding)
			}
		}
		if t.Cut = err == nil && len(t.Values) >= most; t.Cut || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (t *Text) readParallel(ctx *exec.Context, from io.ReaderAt, size int) (err error) {
	if t.Array, err = mem.Make[byte](size); err != nil {
		return err
	}
	const taskBytes = 4 * stepBytes
	return exec.For(ctx, (size-1)/taskBytes+1, func(_ *exec.Context, _, task int) error {
		_, err := from.ReadAt(t.Values[task*taskBytes:min(size, (task+1)*taskBytes)], int64(task)*taskBytes)
		return err
	})
}

// unpack goes by the first bytes, not by the name.
func unpack(raw *bufio.Reader, whole io.ReaderAt, size int64) (io.Reader, error) {
	switch magic, _ := raw.Peek(10); {
	case bytes.HasPrefix(magic, []byte("\x1F\x8B")):
		return gzip.NewReader(raw)
	case bytes.HasPrefix(magic, []byte("\x28\xB5\x2F\xFD")):
		decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bzip2.NewReader(raw), nil
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return onlyMember(whole, size)
	case bytes.HasPrefix(magic, []byte("\xFD7zXZ")):
		return nil, errors.New("it is packed with xz; pass lzma.open(path) instead")
	}
	return raw, nil
}

func onlyMember(whole io.ReaderAt, size int64) (io.Reader, error) {
	archive, err := zip.NewReader(whole, size)
	if err != nil {
		return nil, err
	}
	var members []*zip.File
	for _, member := range archive.File {
		if member.Name == "[Content_Types].xml" {
			return nil, errors.New("it is an Excel workbook; save the sheet as CSV")
		}
		if !member.FileInfo().IsDir() && !strings.HasPrefix(path.Base(member.Name), ".") {
			members = append(members, member)
		}
	}
	if len(members) != 1 {
		return nil, fault.Input("the archive has %d files; pass zipfile.ZipFile(path).open(name) to choose one", len(members))
	}
	return members[0].Open()
}
