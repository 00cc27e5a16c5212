package tailer

import (
	"bytes"
	"context"
	stdcsv "encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"deephavengo/connect/csv"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/table"
	"deephavengo/routing/binlog"
	"deephavengo/routing/block"
)

func (r *csvReader) readHeader(ctx context.Context) (found bool, err error) {
	text, err := r.read(0)
	end := recordEnd(text)
	if end == 0 {
		return false, err
	}
	header := stdcsv.NewReader(bytes.NewReader(bytes.TrimPrefix(text[:end], []byte("\uFEFF"))))
	header.TrimLeadingSpace = true
	names, err := header.Read()
	if err != nil {
		return false, fault.Input("the first line of %s must name the columns: %w", r.file.Name(), err)
	}
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	columns, err := r.columns(ctx, names)
	if err != nil {
		return false, err
	}
	// Nothing is left to guess, so a line gives the same row in any batch.
	r.options = csv.Options{
		Names: names, Types: block.Types(columns), Headless: true, IgnoreEmptyLines: true, Delimiter: ",", Decimal: ".", DayFirst: new(false),
	}
	if r.at.Offset == 0 {
		r.at = r.positionAt(int64(end))
	}
	return true, nil
}

// sendRecords puts the position on the last block.
func (r *csvReader) sendRecords(ctx context.Context, text []byte, after csvPosition) error {
	blocks, err := r.parse(exec.From(ctx), text, nil)
	for i := 0; err == nil && i < len(blocks); i++ {
		var position []byte
		if i == len(blocks)-1 {
			position, _ = json.Marshal(after) // plain fields
		}
		err = r.append(ctx, blocks[i], position)
	}
	return err
}

// parse finds bad records by halving.
func (r *csvReader) parse(ctx *exec.Context, text []byte, blocks []block.Block) ([]block.Block, error) {
	// The blank line keeps a first cell from being taken for a hint about the file.
	t, _, err := csv.Parse(ctx, "\n"+string(text), r.options, table.Describe("tailer"))
	if err == nil {
		defer t.Release()
		err = block.Encode(ctx, t, func(b block.Block) error { blocks = append(blocks, b); return nil })
		return blocks, err
	}
	if !errors.Is(err, fault.ErrInput) {
		return nil, err
	}
	half := max(recordsEnd(text[:len(text)/2]), recordEnd(text))
	if half == len(text) {
		r.reject(text, err)
		return blocks, nil
	}
	if blocks, err = r.parse(ctx, text[:half], blocks); err != nil {
		return nil, err
	}
	return r.parse(ctx, text[half:], blocks)
}

// reject sets a record aside, so that one bad line neither stops the log nor is lost.
func (r *csvReader) reject(record []byte, why error) {
	path := filepath.Join(r.folder, binlog.Name(r.Location, "rejected"))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.WriteString(strings.TrimSuffix(string(record), "\n") + "\n")
		err = errors.Join(err, file.Close())
	}
	if count := r.Rejected.Add(1); err != nil {
		r.Log.Error("rejected a line, and could not keep it", "file", r.file.Name(), "line", string(record), "error", errors.Join(why, err))
	} else if count <= 100 || count%1000 == 0 {
		r.Log.Error("rejected a line", "file", r.file.Name(), "kept", path, "error", why)
	}
}
