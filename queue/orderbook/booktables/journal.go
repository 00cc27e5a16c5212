package booktables

import (
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/queue/orderbook"
)

// journal is a table that only grows. The matching writes its rows, and its own update announces them.
type journal struct {
	names     []string
	stored    *table.Stored
	announced int64
	closed    bool
}

func newJournal(names []string, types ...*dtype.Type) *journal {
	return &journal{names: names, stored: table.NewStored(types)}
}

func (j *journal) operator() table.Operator {
	j.announced = j.stored.Next
	return table.Operator{Stores: j.stored.Stores, Close: func() { j.closed = true }, Update: func(*exec.Context) (table.Delta, error) {
		added := j.stored.Since(j.announced)
		j.announced = j.stored.Next
		return table.Delta{Added: added}, nil
	}}
}

// add appends n rows, a column at a time on all workers.
func (j *journal) add(ctx *exec.Context, n int, column func(s *vec.Scratch, position int) vec.Vector) error {
	added := rowset.Run(j.stored.Next, n)
	j.stored.Next += int64(n)
	j.stored.Rows.Insert(added)
	write := func(ctx *exec.Context, _, position int) error {
		s := vec.NewScratch(ctx)
		defer s.Close()
		values := column(s, position)
		if s.Err() != nil {
			return s.Err()
		}
		return j.stored.Stores[position].AddAll(ctx, added, values)
	}
	if n > ctx.ChunkRows {
		return exec.For(ctx, len(j.names), write)
	}
	for position := range j.names {
		if err := write(ctx, 0, position); err != nil {
			return err
		}
	}
	return nil
}

func longs[T any](s *vec.Scratch, rows []T, value func(*T) int64) vec.Vector {
	values := vec.Take[int64](s, len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return vec.Of(dtype.Long, values)
}

func texts[T any](s *vec.Scratch, rows []T, value func(*T) string) vec.Vector {
	values := vec.Take[string](s, len(rows))
	for i := range rows {
		if values[i] = value(&rows[i]); values[i] == "" {
			values[i] = dtype.NullString
		}
	}
	return vec.Of(dtype.String, values)
}

func newFills() *journal {
	return newJournal([]string{"Symbol", "FillId", "Side", "Price", "Size", "TakerId", "MakerId"},
		dtype.String, dtype.Long, dtype.String, dtype.Long, dtype.Long, dtype.Long, dtype.Long)
}

type fillRow = orderbook.Keyed[orderbook.Fill]

func (j *journal) addFills(ctx *exec.Context, fills []fillRow) error {
	return j.add(ctx, len(fills), func(s *vec.Scratch, position int) vec.Vector {
		switch j.names[position] {
		case "Symbol":
			return texts(s, fills, func(f *fillRow) string { return f.Symbol })
		case "FillId":
			return longs(s, fills, func(f *fillRow) int64 { return f.Value.Number })
		case "Side":
			return texts(s, fills, func(f *fillRow) string { return sideNames[f.Value.Side] })
		case "Price":
			return longs(s, fills, func(f *fillRow) int64 { return f.Value.Price })
		case "Size":
			return longs(s, fills, func(f *fillRow) int64 { return f.Value.Size })
		case "TakerId":
			return longs(s, fills, func(f *fillRow) int64 { return f.Value.Taker })
		}
		return longs(s, fills, func(f *fillRow) int64 { return f.Value.Maker })
	})
}

func newRejects() *journal {
	return newJournal([]string{"Symbol", "OrderId", "Size", "Reason"}, dtype.String, dtype.Long, dtype.Long, dtype.String)
}

type rejectRow = orderbook.Keyed[orderbook.Reject]

func (j *journal) addRejects(ctx *exec.Context, rejects []rejectRow) error {
	return j.add(ctx, len(rejects), func(s *vec.Scratch, position int) vec.Vector {
		switch j.names[position] {
		case "Symbol":
			return texts(s, rejects, func(r *rejectRow) string { return r.Symbol })
		case "OrderId":
			return longs(s, rejects, func(r *rejectRow) int64 { return r.Value.ID })
		case "Size":
			return longs(s, rejects, func(r *rejectRow) int64 { return r.Value.Size })
		}
		return texts(s, rejects, func(r *rejectRow) string { return r.Value.Reason.String() })
	})
}
