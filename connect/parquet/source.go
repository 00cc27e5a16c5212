// Package parquet reads and writes Parquet files and folders of them. The library decodes only on the engine's
// workers, never on goroutines of its own, so that its panic over a damaged file becomes an error.
package parquet

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/fault"
)

const (
	magic     = "PAR1"
	schemaKey = "ARROW:schema"
	// MostNesting is the limit on how deep a file's types may nest.
	MostNesting = 200
)

// errUnfinished is also what a file that is still being written gives.
var errUnfinished = fault.Input("it does not end as a Parquet file does: it is of another format, cut short or encrypted")

// source is one file whose footer has been read.
type source struct {
	path string
	info os.FileInfo
	// held, if set, keeps the contents readable when the path is replaced or removed.
	held *os.File

	reader *file.Reader
	arrow  *pqarrow.FileReader
	fields []arrow.Field
	byName map[string]int
	leaves map[int]bool
	// folders has the key=value folders above the file.
	folders []folder

	// What ReadIndexed is told. held is then opened at the first read, if opening is set.
	partition string
	indexed   *Indexed
	opening   *sync.Once
	// sums has the checksum so far of each chunk that is being read, by the offset that comes next.
	sums sync.Map
}

func openSource(path string, hold bool) (*source, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	src := &source{path: path, held: opened}
	if err = arrowio.Guarded(src.readFooter); err != nil || !hold {
		src.close()
	}
	return src, src.blame(err)
}

func (src *source) close() {
	if src.held != nil {
		_ = src.held.Close() // only read
		src.held = nil
	}
}

func (src *source) blame(err error) error {
	if errors.Is(err, fault.ErrInput) {
		return fmt.Errorf("cannot read %s: %w", src.path, err)
	}
	return err
}

func (src *source) readFooter() (err error) {
	if src.info, err = src.held.Stat(); err != nil {
		return err
	}
	var end [len(magic)]byte
	if _, err := src.ReadAt(end[:], src.info.Size()-int64(len(end))); err != nil || string(end[:]) != magic || src.info.Size() < 12 {
		return errUnfinished
	}
	return src.parseFooter(src.info.Size())
}

func (src *source) parseFooter(size int64) (err error) {
	properties := format.NewReaderProperties(arrowio.Allocator{})
	properties.BufferedStreamEnabled = true
	if src.reader, err = file.NewParquetReader(io.NewSectionReader(src, 0, size), file.WithReadProps(properties)); err != nil {
		return err
	}
	meta := src.reader.MetaData()
	src.leaves = map[int]bool{}
	for leaf := range meta.Schema.NumColumns() {
		if src.leaves[leaf] = true; len(meta.Schema.Column(leaf).ColumnPath()) > MostNesting {
			return fault.Input("its types nest deeper than the limit of %d", MostNesting)
		}
	}
	durations := src.takeStoredSchema()
	if src.arrow, err = pqarrow.NewFileReader(src.reader, pqarrow.ArrowReadProperties{}, arrowio.Allocator{}); err != nil {
		return err
	}
	src.byName = map[string]int{}
	for i, described := range src.arrow.Manifest.Fields {
		field := *described.Field
		if as, ok := durations[field.Name]; ok && field.Type.ID() == arrow.INT64 {
			field.Type = as
		}
		if described.IsLeaf() && field.Type.ID() == arrow.BINARY && meta.Schema.Column(described.ColIndex).LogicalType().Equals(schema.JSONLogicalType{}) {
			field.Type = arrow.BinaryTypes.String
		}
		for src.has(field.Name) {
			field.Name += "_"
		}
		src.fields, src.byName[field.Name] = append(src.fields, field), i
	}
	return nil
}

func (src *source) has(name string) bool {
	_, found := src.byName[name]
	return found
}

// takeStoredSchema hides the writer's Arrow schema from the library, so that each Parquet type has one Arrow form,
// and returns the one thing that Parquet cannot say itself: which columns are durations.
func (src *source) takeStoredSchema() map[string]arrow.DataType {
	durations, meta := map[string]arrow.DataType{}, src.reader.MetaData().FileMetaData
	for i, entry := range meta.KeyValueMetadata {
		if entry.Key != schemaKey {
			continue
		}
		meta.KeyValueMetadata = slices.Delete(meta.KeyValueMetadata, i, i+1)
		encoded, _ := base64.StdEncoding.DecodeString(entry.GetValue())
		if stored, err := framing.NewReader(bytes.NewReader(encoded), MostNesting); err == nil {
			for _, field := range stored.Schema().Fields() {
				if field.Type.ID() == arrow.DURATION {
					durations[field.Name] = field.Type
				}
			}
		}
		break
	}
	return durations
}

// ReadAt refuses a file that has changed since its footer was read.
func (src *source) ReadAt(into []byte, at int64) (n int, err error) {
	if known := src.indexed; known != nil {
		if start := known.Size - int64(len(known.Footer)); at >= start {
			return copy(into, known.Footer[at-start:]), nil
		}
		if src.info == nil || src.info.Size() != known.Size {
			return 0, fault.Input("the file is missing, or no longer has the %d bytes that were written", known.Size)
		}
		if src.opening != nil {
			src.opening.Do(func() { src.held, _ = os.Open(src.path) })
		}
	}
	opened := src.held
	if opened == nil {
		if opened, err = os.Open(src.path); err != nil {
			return 0, err
		}
		defer opened.Close() //nolint:errcheck // only read
	}
	if now, err := opened.Stat(); err != nil || !src.unchanged(now) {
		return 0, errChanged
	}
	if n, err = opened.ReadAt(into, at); err == nil && src.indexed != nil {
		if err := src.verify(opened, into, at); err != nil {
			return 0, err
		}
	}
	return n, err
}

var errChanged = fault.Input("the file has changed since the table was made of it; read it again, and use select() to keep a table in memory")

func (src *source) unchanged(now os.FileInfo) bool {
	return os.SameFile(src.info, now) && now.Size() == src.info.Size() && now.ModTime().Equal(src.info.ModTime())
}

// group is a row group of a file.
type group struct {
	*source
	index, rows int
}

func (src *source) groups() (groups []group, err error) {
	const mostRows = 1 << 40
	for i, meta := range src.reader.MetaData().RowGroups {
		if rows := meta.GetNumRows(); rows < 0 || rows > mostRows || len(meta.Columns) != len(src.leaves) {
			return nil, src.blame(fault.Input("row group %d claims %d rows in %d columns", i, rows, len(meta.Columns)))
		} else if rows > 0 {
			groups = append(groups, group{src, i, int(rows)})
		}
	}
	return groups, nil
}
