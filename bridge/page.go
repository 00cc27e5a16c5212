package main

import (
	"deephavengo/engine/exec"
	"deephavengo/server/page"
	"deephavengo/server/plot"
	"deephavengo/server/view"
)

func init() {
	register("plot_scale", plotScale)
	register("plot_scales", plotScales)
	register("plot_assets", func(*call) (any, error) { return readAssets(plot.Assets) })
	register("open_plot", func(c *call) (any, error) {
		figure := figureOf(c, 0)
		return openSession(c, 2, func(send view.Send) (view.Session, error) { return plot.Open(figure, send), nil })
	})
	register("page_mount", pageMount)
	register("page_show", pageShow)
}

// plotScale takes a table and the name of a column.
func plotScale(c *call) (any, error) {
	t, name := c.table(0), c.text(1)
	if c.err != nil {
		return nil, c.err
	}
	positions, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	return string(plot.ScaleOf(t.Columns[positions[0]].Type())), nil
}

// plotScales checks a trace against a table.
func plotScales(c *call) (any, error) {
	var trace plot.Trace
	c.decode(0, &trace)
	t := c.table(1)
	if c.err != nil {
		return nil, c.err
	}
	scales, err := trace.Scales(t)
	names := make([]string, len(scales))
	for i, scale := range scales {
		names[i] = string(scale)
	}
	return names, err
}

// figureOf reads a figure from argument i, and borrows its tables from the next.
func figureOf(c *call, i int) *plot.Figure {
	figure := new(plot.Figure)
	c.decode(i, figure)
	if figure.Tables = c.tables(i + 1); c.err == nil {
		c.err = figure.Check()
	}
	return figure
}

// pageMount takes a server, the path of plotly.js or "", and the console's function or None.
func pageMount(c *call) (any, error) {
	s, options := serverOf(c), page.Options{Plotly: c.text(1)}
	if c.object(2) != none {
		options.Console = consoleOf(keep(c.object(2)))
	}
	return compute(c, func(*exec.Context) (handle, error) { return handle{value: page.Mount(s, options)}, nil })
}

// pageShow takes a page and a name, and then a table, or a figure and its tables, or nothing to take the name back.
func pageShow(c *call) (any, error) {
	p, name, item := argument(c, 0, valueOf[*page.Page]), c.text(1), page.Item{}
	if c.object(3) != none {
		item.Figure = figureOf(c, 2)
	} else if c.object(2) != none {
		item.Table = c.table(2)
	}
	return nil, c.run(func(*exec.Context) error { p.Show(name, item); return nil })
}
