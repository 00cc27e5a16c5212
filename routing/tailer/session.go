package tailer

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"deephavengo/engine/fault"
	"deephavengo/routing/binlog"
	"deephavengo/routing/block"
	"deephavengo/routing/link"
	"deephavengo/routing/schema"
)

const (
	// tendEvery is how often a log's acknowledgements are looked at.
	tendEvery = time.Second
	// patience is how long the import servers may take before the tailer reports that it waits.
	patience = 5 * time.Second
	// farewell is how long a stopping tailer waits for what it has sent. The rest is sent again by the next one.
	farewell = time.Second
)

var errOtherSource = fault.Input("the import servers have this writer's partition from another kind of source: give the log another writer's name")

// session is one log from the servers' position on.
type session struct {
	*Tailer
	log
	writer *link.Writer
	// checked is the columns that were last found to fit the schema.
	checked []block.Column
	// grew is zero until the log has had something new.
	grew, tended time.Time
}

// send returns io.EOF when the log is idle and all of it is acknowledged.
func (t *Tailer) send(ctx context.Context, l log) (err error) {
	defer fault.Recover(&err)
	s := &session{Tailer: t, log: l, tended: time.Now()}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(farewell, end) })()
	if err := s.patiently(func() (err error) {
		s.writer, err = t.Network.OpenWriter(life, l.Location, link.WriterOptions{})
		return err
	}); err != nil {
		return err
	}
	defer s.writer.Close()
	if l.format == binlog.Binary {
		err = s.sendBinary(ctx, s.writer.Resume())
	} else {
		err = s.sendCSV(ctx, s.writer.Resume())
	}
	if errors.Is(err, link.ErrBehind) {
		return err
	}
	if unsent := s.patiently(func() error { return s.writer.Flush(life) }); unsent != nil {
		return unsent
	}
	return err
}

// patiently reports a call that takes long as a problem, for as long as it lasts.
func (s *session) patiently(call func() error) error {
	return link.Patiently(patience, func(err error) { s.note(s.path(), err) }, call)
}

func (s *session) append(ctx context.Context, b block.Block, position []byte) error {
	if s.checked == nil || !b.Has(s.checked) {
		columns := b.Columns()
		known, err := s.columns(ctx, block.Names(columns))
		if err != nil {
			return err
		}
		for i, c := range columns {
			if c.Type != known[i].Type {
				return fault.Input("the log has column %s as %v, but the table has it as %v", c.Name, c.Type, known[i].Type)
			}
		}
		s.checked = columns
	}
	if s.grew.IsZero() {
		s.note(s.path(), nil)
	}
	s.Rows.Add(int64(b.Rows()))
	s.Bytes.Add(int64(len(b)))
	if err := s.patiently(func() error { return s.writer.Append(ctx, b, position) }); err != nil {
		return err
	}
	if s.grew = time.Now(); s.Trim && s.grew.Sub(s.tended) > tendEvery {
		s.tended = s.grew
		return s.trim()
	}
	return nil
}

// columns looks names up in the table's schema. A log waits until that has them all, so that no column is lost.
func (s *session) columns(ctx context.Context, names []string) (columns []block.Column, err error) {
	table, err := schema.Get(ctx, s.Source, s.Namespace, s.Table)
	if err != nil {
		return nil, err
	}
	if table.PartitionColumn == "" {
		return nil, fault.Input("%s.%s is not a partitioned table", s.Namespace, s.Table)
	}
	for i, name := range names {
		at := slices.IndexFunc(table.Columns, func(c block.Column) bool { return c.Name == name })
		switch {
		case name == table.PartitionColumn:
			return nil, fault.Input("the log has the column %s, whose value comes from the log's name: leave it out", name)
		case at < 0:
			return nil, fault.Input("the log has a column %.80q, which the table lacks: add it to the schema.%s",
				name, fault.DidYouMean(name, block.Names(table.Columns)))
		case slices.Contains(names[:i], name):
			return nil, fault.Input("the log has two columns named %s", name)
		}
		columns = append(columns, table.Columns[at])
	}
	return columns, nil
}

// tend is called while the log is quiet. It learns of a writer's failure, and ends an idle session.
func (s *session) tend(ctx context.Context) error {
	s.tended = time.Now()
	s.note(s.path(), nil)
	err := s.patiently(func() error { return s.writer.Flush(ctx) })
	if err == nil && s.Trim {
		err = s.trim()
	}
	if err == nil && time.Since(s.grew) > idleTime {
		return io.EOF
	}
	return err
}
