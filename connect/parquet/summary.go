package parquet

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"deephavengo/connect/files"
	"deephavengo/engine/arrowio"
	"deephavengo/engine/dtype"
	"deephavengo/engine/fault"
)

// The files that describe a folder: the footers of all its files, and its columns, with the keys of key=value folders.
const footersFile, columnsFile = "_metadata", "_common_metadata"

// summary gathers the files of one write. A nil one does nothing.
type summary struct {
	root    string
	keys    []arrow.Field
	fields  []arrow.Field
	footers *metadata.FileMetaData
}

func (s *summary) add(path string, fields []arrow.Field, footer *metadata.FileMetaData) error {
	if s == nil {
		return nil
	}
	relative, err := filepath.Rel(s.root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return fault.Input("generate_metadata_files needs all files in or below the first one's folder")
	}
	if footer.SetFilePath(relative); s.footers == nil {
		s.fields, s.footers = fields, footer
	} else if s.footers.AppendRowGroups(footer) != nil {
		return fault.Input("generate_metadata_files needs the same columns and types in all files")
	}
	return nil
}

// commit adds the summary's files to the batch, and commits that.
func (s *summary) commit(batch *files.Batch) error {
	if s == nil || s.footers == nil {
		return batch.Commit()
	}
	columns, err := (&encoder{fields: slices.Concat(s.keys, s.fields)}).emptyFooter()
	for name, footer := range map[string]*metadata.FileMetaData{footersFile: s.footers, columnsFile: columns} {
		if err == nil {
			err = batch.Stage(filepath.Join(s.root, name), func(out io.Writer) error {
				_, err := io.WriteString(out, magic)
				return cmp.Or(err, writeFooter(out, footer))
			})
		}
	}
	if err != nil {
		return err
	}
	return batch.Commit()
}

func writeFooter(out io.Writer, footer *metadata.FileMetaData) error {
	size, err := footer.WriteTo(out, nil)
	if err == nil {
		_, err = out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	}
	return err
}

// summaryTypes returns the types that a folder's summary gives its columns, if it has one.
func summaryTypes(root string) map[string]*dtype.Type {
	types := map[string]*dtype.Type{}
	if src, err := openSource(filepath.Join(root, columnsFile), false); err == nil {
		for _, field := range src.fields {
			types[field.Name] = arrowio.TypeOf(field.Type)
		}
	}
	return types
}

// keepLayout leaves the files that belong to one of Python's ParquetFileLayouts, or all if none is named.
func keepLayout(found []listed, root, layout string) ([]listed, error) {
	isFile, root := len(found) == 1 && found[0].path == root, filepath.Clean(root)
	switch {
	case layout == "":
	case layout == "SINGLE_FILE" && !isFile:
		return nil, fault.Input("%s is a folder, and file_layout is SINGLE_FILE", root)
	case layout == "METADATA_PARTITIONED" && !isFile:
		return keepSummarized(found, root)
	case isFile && (layout == "FLAT_PARTITIONED" || layout == "KV_PARTITIONED"):
		return nil, fault.Input("%s is a file, and file_layout is %s", root, layout)
	case layout == "FLAT_PARTITIONED":
		return slices.DeleteFunc(found, func(l listed) bool { return filepath.Dir(l.path) != root }), nil
	}
	return found, nil
}

func keepSummarized(found []listed, root string) ([]listed, error) {
	src, err := openSource(filepath.Join(root, footersFile), false)
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, group := range src.reader.MetaData().RowGroups {
		for _, leaf := range group.Columns {
			named[filepath.Join(root, leaf.GetFilePath())] = true
		}
	}
	if found = slices.DeleteFunc(found, func(l listed) bool { return !named[l.path] }); len(found) < len(named) {
		return nil, fault.Input("%s names %d files, and only %d of them are there", src.path, len(named), len(found))
	}
	return found, nil
}

// checkCodec refuses a column that Deephaven stored as Java objects, whose bytes would pass for its values.
func (src *source) checkCodec(name string) error {
	var notes struct {
		ColumnTypes []struct {
			ColumnName string
			Codec      struct{ CodecName, DataType string }
		}
	}
	if text := src.reader.MetaData().KeyValueMetadata().FindValue("deephaven"); text != nil && strings.Contains(*text, `"codec"`) {
		_ = json.Unmarshal([]byte(*text), &notes) // without them the column is bytes
	}
	for _, c := range notes.ColumnTypes {
		if c.ColumnName == name && c.Codec.CodecName != "" && !strings.HasSuffix(c.Codec.CodecName, "ByteArrayCodec") {
			return src.blame(fault.Input("column %q holds %s in Deephaven's codec %s; pass a table_definition without it", name, c.Codec.DataType, c.Codec.CodecName))
		}
	}
	return nil
}
