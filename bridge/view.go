package main

import (
	"io/fs"
	"math"

	"deephavengo/engine/exec"
	"deephavengo/server/feed"
	"deephavengo/server/view"
)

// viewHub follows the tables that notebooks show.
var viewHub = feed.NewHub(math.MaxInt, 0)

func init() {
	register("open_grid", func(c *call) (any, error) {
		t := c.table(0)
		return openSession(c, 1, func(send view.Send) (view.Session, error) { return view.Open(updateGraph, viewHub, t, send), nil })
	})
	register("view_receive", func(c *call) (any, error) {
		if s, message := argument(c, 0, valueOf[view.Session]), c.text(1); c.err == nil {
			s.Receive([]byte(message))
		}
		return nil, c.err
	})
	register("grid_assets", func(*call) (any, error) { return readAssets(view.Assets) })
}

// openSession returns a handle that closes the session when it dies. Argument i is the function that gets its messages.
func openSession(c *call, i int, open func(view.Send) (view.Session, error)) (any, error) {
	deliver := keep(c.object(i))
	send := func(message []byte) error {
		err := withGIL(nil, func() error { return discard(invoke(deliver.object, string(message))) })
		logFailure("a view", err)
		return err
	}
	return compute(c, func(*exec.Context) (any, error) {
		s, err := open(send)
		if err != nil {
			deliver.release()
			return nil, err
		}
		return handle{value: s, release: func() { s.Close(); deliver.release() }}, nil
	})
}

// readAssets returns the name and the text of each file in a folder.
func readAssets(folder fs.FS) (any, error) {
	names, err := fs.Glob(folder, "*.*")
	files := make([]any, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		var text []byte
		text, err = fs.ReadFile(folder, names[i])
		files[i] = tuple{names[i], string(text)}
	}
	return files, err
}
