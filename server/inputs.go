package server

import (
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/table"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// blinkInput is an input table whose rows last one cycle.
type blinkInput struct{ *source.Publisher }

func (blinkInput) KeyColumns() []string { return nil }

func (blinkInput) Delete(*exec.Context, *table.Table) error {
	return fault.Input("rows cannot be deleted from a blink table")
}

// newInput makes an empty input table, with the columns of the request's schema or else of its source.
func (c *Call) newInput(request *wire.Input, sources []*table.Table) (Entry, error) {
	if len(sources) == 0 {
		schema, err := records.ParseSchema(request.Schema)
		if err != nil {
			return Entry{}, err
		}
		like, err := records.Import(c.Ctx, schema, nil)
		if err != nil {
			return Entry{}, err
		}
		defer like.Release()
		sources = append(sources, like)
	}
	names, types := sources[0].Names, sources[0].Types()
	if request.Kind.GetBlink() != nil {
		publisher, err := source.NewPublisher(c.server.graph, "input_table", names, types)
		if err != nil {
			return Entry{}, err
		}
		return Entry{publisher.Table, blinkInput{publisher}}, nil
	}
	input, err := source.NewInput(c.Ctx, c.server.graph, names, types, request.Kind.GetKeyed().GetNames())
	if err != nil {
		return Entry{}, err
	}
	return Entry{input.Table, input}, nil
}

func (c *Call) addRows(request *wire.TwoTickets) (*wire.Nothing, error) {
	return &wire.Nothing{}, c.write(request, Writer.Add)
}

func (c *Call) deleteRows(request *wire.TwoTickets) (*wire.Nothing, error) {
	return &wire.Nothing{}, c.write(request, Writer.Delete)
}

// write returns once the rows have reached the input table and all that is derived from it.
func (c *Call) write(request *wire.TwoTickets, write func(Writer, *exec.Context, *table.Table) error) error {
	target, err := c.open(request.First.GetName())
	if err != nil {
		return err
	}
	defer target.release()
	if target.Writer == nil {
		return fault.Input("the table is not an input table")
	}
	rows, err := c.Open(request.Second.GetName())
	if err != nil {
		return err
	}
	defer rows.Release()
	if err := write(target.Writer, c.Ctx, rows); err != nil {
		return err
	}
	if err := c.server.graph.Flush(c.Ctx); err != nil {
		return err
	}
	return target.Table.Node().Err()
}
