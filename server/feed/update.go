package feed

import (
	"sync"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
	"deephavengo/server/barrage"
	"deephavengo/server/records"
	"deephavengo/server/wire"
)

// view is all that two subscribers of a table must have in common to share encoded updates.
type view struct {
	// columns is a barrage.Columns with exactly the table's bits.
	columns string
	format  records.Format
}

func viewOf(t *table.Table, r barrage.Request) view {
	return view{string(r.Columns.Of(len(t.Names))), records.Format{AsLists: r.AsLists, MostRows: r.BatchRows, MostBytes: r.MessageBytes}}
}

func (v view) has(c int) bool { return v.columns[c/8]>>(c%8)&1 != 0 }

// update is a Barrage update with a copy of its values, which no later cycle changes.
type update struct {
	mem.Ref
	metadata []byte
	format   records.Format
	// parts has the added rows and then the modified ones, where there are any.
	parts []part
	// shared keeps the batches for other subscribers. Otherwise each is freed once it is sent.
	shared  bool
	encoded sync.Once
	batches []records.Batch
	err     error
}

type part struct {
	columns []column.Column
	rows    int
}

// newUpdate reads the rows of an entered table. It fills in what the metadata says of columns.
func newUpdate(ctx *exec.Context, t *table.Table, v view, meta barrage.Update, added, modified rowset.Sequence, e edit) (*update, error) {
	u := &update{format: v.format}
	u.OnFree(u.free)
	isModified, modifies := func(c int) bool { return v.has(c) && e.columns.Has(c) }, false
	meta.Modified = make([]barrage.Ranges, len(t.Names))
	for c := range meta.Modified {
		if isModified(c) && len(e.modified) > 0 {
			meta.Modified[c], modifies = e.modified, true
		}
	}
	if meta.Snapshot {
		meta.Columns = barrage.Columns(v.columns)
	}
	if t.Live() {
		meta.LastCycle = int64(t.Node().Graph().Cycles())
	}
	if meta.Snapshot || meta.FirstCycle > meta.LastCycle {
		meta.FirstCycle = meta.LastCycle
	}
	meta.Added, meta.Removed, meta.Size = e.added, e.removed, int64(t.Size())
	u.metadata = meta.Encode()
	var err error
	if added.Len() > 0 || !modifies { // an update without values still needs a batch
		err = u.addPart(ctx, t, added, v.has)
	}
	if err == nil && modifies {
		err = u.addPart(ctx, t, modified, isModified)
	}
	if err != nil {
		u.Release()
		return nil, err
	}
	return u, nil
}

func (u *update) addPart(ctx *exec.Context, t *table.Table, rows rowset.Sequence, wanted func(c int) bool) error {
	var sources []column.Column
	for c, source := range t.Columns {
		if wanted(c) && rows.Len() > 0 {
			sources = append(sources, source)
		}
	}
	packed, err := column.Pack(ctx, sources, rows, column.Current)
	if err != nil {
		return err
	}
	columns := make([]column.Column, len(t.Columns))
	for c, source := range t.Columns {
		if wanted(c) && rows.Len() > 0 {
			columns[c], packed = packed[0], packed[1:]
		} else {
			columns[c] = column.Wrap(vec.Make(source.Type(), 0), nil)
		}
	}
	u.parts = append(u.parts, part{columns, rows.Len()})
	return nil
}

func (u *update) split(ctx *exec.Context, take func(records.Batch) error) error {
	for _, p := range u.parts {
		if err := records.Split(ctx, p.columns, p.rows, u.format, take); err != nil {
			return err
		}
	}
	return nil
}

// send puts the metadata on the first batch.
func (u *update) send(ctx *exec.Context, metadata []byte, send Send) error {
	sendBatch := func(b records.Batch) error {
		frame := &wire.Outgoing{Header: b.Header, Metadata: metadata, Body: b.Body}
		metadata = nil
		return send(frame)
	}
	if !u.shared {
		return u.split(ctx, func(b records.Batch) error {
			defer b.Release()
			return sendBatch(b)
		})
	}
	if u.encode(); u.err != nil {
		return u.err
	}
	for _, b := range u.batches {
		if err := sendBatch(b); err != nil {
			return err
		}
	}
	return nil
}

// encode does not stop with the subscriber that happens to run it.
func (u *update) encode() {
	u.encoded.Do(func() {
		u.err = u.split(exec.New(nil), func(b records.Batch) error {
			u.batches = append(u.batches, b)
			return nil
		})
	})
}

func (u *update) free() {
	for _, p := range u.parts {
		mem.ReleaseAll(p.columns)
	}
	for _, b := range u.batches {
		b.Release()
	}
}

// deliver sends an update, which may be nil, and releases it.
func deliver(ctx *exec.Context, u *update, send Send) error {
	if u == nil {
		return nil
	}
	defer u.Release()
	return u.send(ctx, u.metadata, send)
}
