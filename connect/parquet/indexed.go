package parquet

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/exec"
	"deephavengo/engine/table"
)

// Indexed is a file with a copy of its footer, so that a query that needs none of its rows never opens it.
type Indexed struct {
	Path   string
	Size   int64
	Footer []byte
	// Checksums may be empty.
	Checksums []Checksum
}

// Index copies a file's footer, and sums its chunks.
func Index(ctx *exec.Context, path string) (Indexed, error) {
	src, err := openSource(path, true)
	if err != nil {
		return Indexed{}, err
	}
	defer src.close()
	var end [4 + len(magic)]byte
	file := Indexed{Path: path, Size: src.info.Size()}
	if _, err = src.ReadAt(end[:], file.Size-int64(len(end))); err == nil {
		file.Footer = make([]byte, int(binary.LittleEndian.Uint32(end[:]))+len(end))
		_, err = src.ReadAt(file.Footer, file.Size-int64(len(file.Footer)))
	}
	if err == nil {
		file.Checksums, err = src.checksums(ctx.Err)
	}
	return file, src.blame(err)
}

// ReadIndexed returns the files' rows in the order given, and loads them when first used. The columns need types. One
// may take its values from the key=value folders that the files are in.
func ReadIndexed(ctx *exec.Context, files []Indexed, columns []Column, plan *table.Plan) (*table.Table, error) {
	d := &dataset{sources: make([]*source, len(files))}
	d.OnFree(func() {
		for _, src := range d.sources {
			if src != nil {
				src.close()
			}
		}
	})
	defer d.Release()
	err := exec.For(ctx, len(files), func(_ *exec.Context, _, i int) error {
		src := &source{path: files[i].Path, partition: filepath.Dir(files[i].Path), indexed: &files[i]}
		if key, value, isKeyed := strings.Cut(filepath.Base(src.partition), "="); isKeyed {
			src.folders = []folder{{unescape(key), value}}
		}
		if len(files) <= mostHeld {
			src.opening = new(sync.Once)
		}
		d.sources[i] = src
		src.info, _ = os.Stat(src.path) // a missing file fails only the queries that need it
		return src.blame(arrowio.Guarded(func() error { return src.parseFooter(files[i].Size) }))
	})
	if err != nil {
		return nil, err
	}
	names, err := d.chooseColumns(ctx, ReadOptions{Columns: columns})
	if err != nil {
		return nil, err
	}
	zones, err := d.zones(ctx, true)
	if err != nil {
		return nil, err
	}
	return table.Flat(rowsOf(d.sources), names, d.deferAll(zones), plan), nil
}
