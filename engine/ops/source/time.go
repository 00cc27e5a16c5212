package source

import (
	"time"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Time is a table that gains a row, with the column Timestamp, every period.
type Time struct {
	Period time.Duration `json:"period"`
	// Start is the first row's time in nanoseconds since the epoch. Nil is now, rounded down to the period.
	Start *int64 `json:"start_time"`
	Blink bool   `json:"blink_table"`
}

// Apply implements ops.Spec.
func (spec Time) Apply(_ *exec.Context, env ops.Env, _ ...*table.Table) (*table.Table, error) {
	if spec.Period <= 0 {
		return nil, fault.Input("the period of a time table must be positive, not %v", spec.Period)
	}
	now := time.Now().UnixNano()
	c := &clock{timestamps: &timestamps{start: now - now%int64(spec.Period), period: int64(spec.Period)}, blink: spec.Blink}
	if spec.Start != nil {
		c.start = *spec.Start
	}
	if c.rowsAt(now) > MostRows {
		return nil, fault.Input("a time table with this period and start would have more than %d rows", MostRows)
	}
	shape := table.Shape{Rows: &c.rows, Names: []string{"Timestamp"}, Columns: []column.Column{c.timestamps}, Traits: table.Appending}
	if spec.Blink {
		shape.Traits = table.Traits{Blink: true}
	} else if spec.Start != nil {
		c.rows.Insert(c.due(now))
	}
	t := table.Source(env.Graph, shape, table.Describe("time_table", spec.Period.String()), table.Operator{Update: c.update})
	c.attach(t.Node())
	t.Node().Wake()
	return t, nil
}

type clock struct {
	*timestamps
	blinker
	blink bool
	next  int64
}

// due takes the keys of the rows whose time has come.
func (c *clock) due(now int64) rowset.Keys {
	keys := rowset.Run(c.next, int(max(0, int64(c.rowsAt(now))-c.next)))
	c.next += int64(keys.Len())
	return keys
}

func (c *clock) update(*exec.Context) (d table.Delta, _ error) {
	if hold := c.holdFor(); c.blink && hold > 0 {
		c.node.WakeIn(hold)
		return d, nil
	}
	now := time.Now().UnixNano()
	var expiry time.Duration
	if d.Added = c.due(now); c.blink {
		d, expiry = c.show(d.Added)
	} else {
		c.rows.Insert(d.Added)
	}
	c.node.WakeIn(soonest(expiry, max(stream.ShortestSleep, time.Duration(c.start+c.next*c.period-now))))
	return d, nil
}

// timestamps is a column computed from the row key, so a time table takes no memory.
type timestamps struct {
	mem.Ref
	start, period int64
}

func (t *timestamps) rowsAt(now int64) uint64 {
	if now < t.start {
		return 0
	}
	return uint64(now-t.start)/uint64(t.period) + 1
}

func (t *timestamps) Type() *dtype.Type { return dtype.Instant }

func (t *timestamps) Read(s *vec.Scratch, keys rowset.Keys, _ column.When) vec.Vector {
	return column.SkipMissing(s, keys, func(keys rowset.Keys) vec.Vector {
		times := vec.Take[int64](s, keys.Len())
		for i, key := range keys.Values(s) {
			times[i] = t.start + key*t.period
		}
		v := vec.Of(dtype.Instant, times)
		v.NoNulls = true
		return v
	})
}
