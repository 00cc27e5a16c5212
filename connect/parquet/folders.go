package parquet

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"deephavengo/connect/cells"
	"deephavengo/connect/files"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/vec"
)

const (
	nullFolder = "__HIVE_DEFAULT_PARTITION__"
	// keyTypesKey names the footer's entry with the types of the folders' values, which their text may not show.
	keyTypesKey = "deephaven_go:partitions"
	// deepestFolder also ends a loop of links.
	deepestFolder = 32
)

// folder is a key=value folder. The value still has its escapes.
type folder struct{ key, value string }

type listed struct {
	path    string
	folders []folder
}

// list returns the file at path, or the Parquet files below it. Names that start with . or _ are not data.
func list(ctx *exec.Context, path string, above []folder, depth int) (found []listed, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fault.Input("%w", err)
	case !info.IsDir() && (depth == 0 || isParquetName(path) || info.Mode().IsRegular() && isBareParquet(path)):
		return []listed{{path, above}}, nil
	case !info.IsDir():
		return nil, nil
	case depth > deepestFolder:
		return nil, fault.Input("%s lies more than %d folders deep", path, deepestFolder)
	}
	entries, err := os.ReadDir(path)
	if err = cmp.Or(ctx.Err(), files.Blame(err)); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, folders := entry.Name(), above
		key, value, isKeyed := strings.Cut(name, "=")
		if isKeyed = isKeyed && (entry.IsDir() || entry.Type()&os.ModeSymlink != 0 && !isParquetName(name)); isKeyed {
			folders = append(slices.Clip(above), folder{unescape(key), value})
		}
		if name[0] == '.' || name[0] == '_' && !isKeyed {
			continue
		}
		below, err := list(ctx, filepath.Join(path, name), folders, depth+1)
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

func isParquetName(path string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(path)))
}

// isBareParquet recognises the files of Hive, Athena and Trino, whose names have no extension.
func isBareParquet(path string) bool {
	if filepath.Ext(path) != "" {
		return false
	}
	opened, err := os.Open(path)
	if err != nil {
		return true // reading it gives the reason
	}
	defer opened.Close() //nolint:errcheck // only read
	var start [len(magic)]byte
	_, _ = opened.ReadAt(start[:], 0)
	return string(start[:]) == magic
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// keyTypes returns the types that Write noted for the folders' keys.
func (src *source) keyTypes() (types map[string]string) {
	if text := src.reader.MetaData().KeyValueMetadata().FindValue(keyTypesKey); text != nil {
		_ = json.Unmarshal([]byte(*text), &types) // without them the types are inferred
	}
	return types
}

func (src *source) folderValue(key string) string {
	at := slices.IndexFunc(src.folders, func(f folder) bool { return f.key == key })
	// Deephaven writes null as nothing, and Write the empty string.
	if at < 0 || src.folders[at].value == nullFolder || src.folders[at].value == "" && src.keyTypes() == nil {
		return dtype.NullString
	}
	return unescape(src.folders[at].value)
}

// folderValues returns each file's value for a key. With a nil type it infers one.
func folderValues(ctx *exec.Context, sources []*source, key string, t *dtype.Type) (vec.Vector, error) {
	s := vec.NewScratch(ctx)
	defer s.Close()
	texts := make([]string, len(sources))
	for i, src := range sources {
		texts[i] = src.folderValue(key)
	}
	if t == nil && len(sources) > 0 {
		t, _ = dtype.Named(sources[0].keyTypes()[key])
	}
	style := cells.Style{Decimal: "."}
	readings := slices.DeleteFunc(style.Inferred(), func(r cells.Reading) bool { return r.Type == dtype.Char || r.Rival != nil })
	if t != nil {
		readings = style.Declared(t)
	}
	values, ok := cells.Fit(s, readings, texts)
	if !ok {
		return values, fault.Input("a folder %s=... holds a value that is no %s", key, t)
	}
	return values.Clone(), nil
}
