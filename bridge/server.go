package main

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/table"
	"deephavengo/server"
)

func init() {
	register("serve", serve)
	register("server_publish", serverPublish)
	register("server_lookup", serverLookup)
	register("server_names", func(c *call) (any, error) {
		s := serverOf(c)
		return compute(c, func(*exec.Context) ([]string, error) { names, _ := s.Names(); return names, nil })
	})
	register("server_close", func(c *call) (any, error) {
		s := serverOf(c)
		return nil, c.run(func(*exec.Context) error { s.Close(); return nil })
	})
}

func serverOf(c *call) *server.Server { return argument(c, 0, valueOf[*server.Server]) }

// serve takes the configuration, the variables of clients' formulas or None, and the console's function or None.
func serve(c *call) (any, error) {
	var config server.Config
	if c.decode(0, &config); c.object(1) != none {
		variables := keep(c.object(1))
		config.Scope = func() (formula.Scope, func()) {
			scope, done := newScope(variables.object)
			return scope, func() { _ = withGIL(nil, func() error { done(); return nil }) } // fails only at exit
		}
	}
	if c.object(2) != none {
		config.Console = consoleOf(keep(c.object(2)))
	}
	return compute(c, func(*exec.Context) (tuple, error) {
		s, err := server.Start(updateGraph, config)
		if err != nil {
			return nil, err
		}
		return tuple{handle{value: s, release: s.Close}, s.Port(), s.Key()}, nil
	})
}

func consoleOf(run *kept) server.Console {
	return func(ctx *exec.Context, code string) (failure string, err error) {
		err = withGIL(ctx, func() error {
			result, err := invoke(run.object, code)
			if err != nil {
				return err
			}
			defer decref(result)
			failure, err = textOf(result)
			return err
		})
		return failure, err
	}
}

// serverPublish takes a name, a table or None to take the name back, and the table's input or None.
func serverPublish(c *call) (any, error) {
	s, name := serverOf(c), c.text(1)
	if c.object(2) == none {
		return nil, c.run(func(*exec.Context) error { s.Unpublish(name); return nil })
	}
	entry := server.Entry{Table: c.table(2)}
	if c.object(3) != none {
		entry.Writer = argument(c, 3, valueOf[server.Writer])
	}
	return nil, c.run(func(*exec.Context) error { s.Publish(name, entry); return nil })
}

// serverLookup returns the table of a name, or None if there is none or it is the one given.
func serverLookup(c *call) (any, error) {
	s, name := serverOf(c), c.text(1)
	var known *table.Table
	if c.object(2) != none {
		known = c.table(2)
	}
	return compute(c, func(*exec.Context) (any, error) {
		entry, found := s.Lookup(name)
		if found && entry.Table != known {
			return entry.Table, nil
		}
		if found {
			entry.Table.Release()
		}
		return nil, nil
	})
}
