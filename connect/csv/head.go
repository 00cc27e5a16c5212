package csv

import (
	"math"
	"os"
	"strings"

	"deephavengo/connect/files"
	"deephavengo/engine/exec"
)

// load returns the file's text, or with num_rows a beginning that has those rows. The caller frees the first result.
func load(ctx *exec.Context, path string, options Options) (*files.Text, string, error) {
	most := math.MaxInt
	if info, err := os.Stat(path); options.NumRows != nil && err == nil && info.Mode().IsRegular() { // a pipe cannot be read again
		most = stretchBytes
	}
	for ; ; most *= 4 {
		loaded, err := files.LoadHead(ctx, path, options.Encoding, most, options.Progress)
		if err != nil {
			return nil, "", err
		}
		text := loaded.String()
		if !loaded.Cut {
			return loaded, text, nil
		}
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
		// One more row shows that the last is whole. An error may come of the cut; if not, the whole file gives it too.
		trial := newFile(text, options)
		if trial.NumRows = new(*options.NumRows + 1); *options.NumRows < 0 || trial.prepare(ctx) == nil && trial.rows == *trial.NumRows {
			return loaded, text, nil
		}
		loaded.Free()
	}
}
