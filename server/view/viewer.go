package view

import (
	"time"

	"deephavengo/engine/exec"
	"deephavengo/engine/formula/chrono"
	"deephavengo/engine/graph"
	"deephavengo/engine/table"
	"deephavengo/server/barrage"
	"deephavengo/server/feed"
)

// viewer makes the frames of one session, on its goroutine.
type viewer struct {
	hub *feed.Hub
	pipeline
	wanted   request
	zone     *time.Location
	problems map[string]string
	// window is on shown, the end of the pipeline. It is nil after an error, until the next request.
	window *feed.Window
	shown  *table.Table
	frames int64
	total  int
}

func newViewer(g *graph.Graph, hub *feed.Hub, t *table.Table) *viewer {
	t.Retain()
	return &viewer{hub: hub, pipeline: pipeline{graph: g, source: t}}
}

func (v *viewer) close() {
	v.closeWindow()
	v.truncate(0)
	v.source.Release()
}

func (v *viewer) closeWindow() {
	if v.window != nil {
		v.window.Close()
		v.shown.Release()
		v.window, v.shown = nil, nil
	}
}

// idOf returns the ID that the next frame answers, given a new request or nil.
func (v *viewer) idOf(r *request) int64 {
	if r != nil {
		return r.ID
	}
	return v.wanted.ID
}

func (v *viewer) rest() time.Duration {
	if v.window == nil {
		return 0
	}
	return max(frameGap, v.window.Rest())
}

func (v *viewer) leavesOutRows() bool {
	return v.source.Live() && !isHierarchy(v.source) && v.stages[0].result != v.source
}

// next takes a new request or nil, and returns a frame, or nil if nothing is new.
func (v *viewer) next(ctx *exec.Context, r *request) (_ any, err error) {
	defer func() {
		if err != nil {
			v.closeWindow()
		}
	}()
	if r != nil {
		if err := v.follow(ctx, r); err != nil {
			return nil, err
		}
	}
	if v.window == nil {
		return nil, nil
	}
	var f *frame
	var read excerpt
	err = v.window.Next(ctx, func(c feed.Change) (err error) {
		if c.Same && r == nil && v.total == v.source.Size() {
			return nil
		}
		v.frames, v.total = v.frames+1, v.source.Size()
		f = &frame{Type: "rows", ID: v.wanted.ID, Number: v.frames, First: v.wanted.First, Size: c.Size, Total: v.total, Zone: v.zone.String(), Problems: v.problems}
		if v.wanted.FromEnd {
			f.First = max(0, int64(c.Size-c.Keys.Len())-v.wanted.First)
		}
		read, err = readExcerpt(ctx, v.shown, withHelpers(v.shown, v.wanted.Columns), c.Keys)
		return err
	})
	if err != nil || f == nil {
		return nil, err
	}
	defer read.release()
	read.fill(f, v.wanted.Columns, v.zone) // the graph ticks on meanwhile
	return f, nil
}

func (v *viewer) follow(ctx *exec.Context, r *request) (err error) {
	if v.zone == nil || r.Query.Zone != v.wanted.Query.Zone {
		if v.zone, err = chrono.ParseZone(r.Query.Zone); err != nil {
			v.zone = time.UTC // the frame says so
		}
	}
	v.wanted = *r
	conditions := translate(v.source, r.Query, v.zone)
	v.problems = conditions.problems
	shown, err := v.build(ctx, r.Query, conditions)
	if err != nil {
		return err
	}
	viewport := barrage.Viewport{Positions: barrage.Span(r.First, r.First+r.Count), Reverse: r.FromEnd}
	if shown == v.shown {
		v.window.Move(viewport)
		return nil
	}
	v.closeWindow()
	window, err := v.hub.Window(ctx, shown, viewport)
	if err == nil {
		shown.Retain()
		v.window, v.shown = window, shown
	}
	return err
}
