package remote

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
)

// blinker is the local copy of a remote blink table.
type blinker struct {
	publisher *source.Publisher
	names     []string
}

func newBlinker(g *graph.Graph, def definition, label string, stop func()) (*blinker, *table.Table, error) {
	publisher, err := source.NewPublisher(g, label, def.names, def.types)
	if err != nil {
		return nil, nil, err
	}
	publisher.OnShutdown(stop)
	return &blinker{publisher, def.names}, publisher.Table, nil
}

func (b *blinker) push(ctx *exec.Context, changes []change) error {
	defer releaseChanges(changes)
	for _, c := range changes {
		if len(c.added) == 0 {
			continue
		}
		for _, values := range c.addedValues {
			mem.Retained(values)
		}
		rows := table.Flat(int(c.added.Count()), b.names, c.addedValues, table.Describe("subscribe"))
		err := b.publisher.Add(ctx, rows)
		if rows.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (b *blinker) fail(cause error) { b.publisher.Fail(cause) }
