package barrage

import (
	"slices"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"

	"deephavengo/engine/arrowio"
	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/fault"
)

// Each message is a FlatBuffers table, nested as bytes in a wrapper that has the magic number and the message's kind.
// The numbers that fields are read and written by are their slots.
const (
	magic            = 0x6E687064
	subscriptionKind = 5
	updateKind       = 6
	snapshotKind     = 7
)

// AtOnce is the shortest interval that a request can name. Deephaven takes 0 for a second, so we take this for 0.
const AtOnce = time.Millisecond

// Viewport is some row positions, counted from the table's end if Reverse is set.
type Viewport struct {
	Positions Ranges
	Reverse   bool
}

// Columns is a little-endian set of bits. Nil stands for all columns.
type Columns []byte

// Has reports whether the set has the column at a position.
func (c Columns) Has(position int) bool {
	return c == nil || position/8 < len(c) && c[position/8]>>(position%8)&1 != 0
}

// Of returns the set as exactly the bits of a table with n columns.
func (c Columns) Of(n int) Columns {
	bits := make(Columns, (n+7)/8)
	for i := range n {
		if c.Has(i) {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

// Request asks for a snapshot or a subscription, or changes a subscription.
type Request struct {
	Snapshot bool
	Ticket   []byte
	Columns  Columns
	// Viewport is nil for the whole table.
	Viewport *Viewport
	// Interval is the least time between updates.
	Interval time.Duration
	// BatchRows and MessageBytes limit a record batch, unless they are 0.
	BatchRows, MessageBytes int
	AsLists                 bool
}

// Update says what the record batches after it hold. Apply Removed, Shifts, Added and Modified in that order.
type Update struct {
	FirstCycle, LastCycle int64
	Snapshot              bool
	// Viewport and Columns, in a snapshot, are what the subscription now has.
	Viewport       *Viewport
	Columns        Columns
	Removed, Added Ranges
	Shifts         []Shift
	// Modified has a set for each column.
	Modified []Ranges
	Size     int64
}

type builder struct{ *flatbuffers.Builder }

func newBuilder() builder { return builder{flatbuffers.NewBuilder(512)} }

// vector returns 0, which leaves a slot out, for nil.
func (b builder) vector(bytes []byte) flatbuffers.UOffsetT {
	if bytes == nil {
		return 0
	}
	return b.CreateByteVector(bytes)
}

func (b builder) viewport(v *Viewport) flatbuffers.UOffsetT {
	if v == nil {
		return 0
	}
	return b.vector(appendRanges(nil, v.Positions))
}

// wrapped ends the message's table.
func (b builder) wrapped(kind int8) []byte {
	b.Finish(b.EndObject())
	outer := flatbuffers.NewBuilder(len(b.FinishedBytes()) + 64)
	outer.Prep(8, len(b.FinishedBytes())) // the nested message has 64-bit fields
	payload := outer.CreateByteVector(b.FinishedBytes())
	outer.StartObject(3)
	outer.PrependUint32Slot(0, magic, 0)
	outer.PrependUOffsetTSlot(2, payload, 0)
	outer.PrependInt8Slot(1, kind, 0)
	outer.Finish(outer.EndObject())
	return outer.FinishedBytes()
}

// unwrap passes read the message, if it is of one of the kinds.
func unwrap(bytes []byte, kinds []int64, read func(kind int64, message framing.Flat) error) error {
	err := arrowio.Guarded(func() error {
		wrapper := framing.Root(bytes)
		if kind := wrapper.Int(1, 1); wrapper.Int(0, 4) == magic && slices.Contains(kinds, kind) {
			return read(kind, framing.Root(wrapper.Bytes(2)))
		}
		return fault.Input("it is of an unexpected kind")
	})
	if err != nil {
		return fault.Input("cannot read the Barrage message: %w", err)
	}
	return nil
}

func readViewport(message framing.Flat, slot, reverseSlot int) (*Viewport, error) {
	if !message.Has(slot) {
		return nil, nil
	}
	positions, _, err := readRanges(message.Bytes(slot))
	return &Viewport{positions, message.Int(reverseSlot, 1) != 0}, err
}

// Encode returns a subscription request as a frame's metadata.
func (r Request) Encode() []byte {
	b := newBuilder()
	ticket, columns, viewport := b.vector(r.Ticket), b.vector(r.Columns), b.viewport(r.Viewport)
	b.StartObject(6)
	b.PrependInt32Slot(2, int32(r.Interval.Milliseconds()), 0)
	b.PrependInt32Slot(3, int32(r.BatchRows), 0)
	b.PrependInt32Slot(4, int32(r.MessageBytes), 0)
	b.PrependBoolSlot(5, r.AsLists, false)
	options := b.EndObject()
	b.StartObject(5)
	for slot, field := range []flatbuffers.UOffsetT{ticket, columns, viewport, options} {
		b.PrependUOffsetTSlot(slot, field, 0)
	}
	b.PrependBoolSlot(4, r.Viewport != nil && r.Viewport.Reverse, false)
	return b.wrapped(subscriptionKind)
}

// ReadRequest reads a frame's metadata.
func ReadRequest(metadata []byte) (r Request, err error) {
	err = unwrap(metadata, []int64{subscriptionKind, snapshotKind}, func(kind int64, message framing.Flat) (err error) {
		r = Request{Snapshot: kind == snapshotKind, Ticket: message.Bytes(0), Columns: message.Bytes(1)}
		options, sizes := message.Table(3), 2
		if !r.Snapshot {
			r.Interval, r.AsLists, sizes = time.Duration(options.Int(2, 4))*time.Millisecond, options.Int(5, 1) != 0, 3
		}
		r.BatchRows, r.MessageBytes = int(options.Int(sizes, 4)), int(options.Int(sizes+1, 4))
		r.Viewport, err = readViewport(message, 2, 4)
		return err
	})
	return r, err
}

// Encode returns the update as a frame's metadata. It writes even empty sets, which the C++ client does not check for.
func (u *Update) Encode() []byte {
	b := newBuilder()
	nodes := make([]flatbuffers.UOffsetT, len(u.Modified))
	for c, rows := range u.Modified {
		if c > 0 && slices.Equal(rows, u.Modified[c-1]) {
			nodes[c] = nodes[c-1]
			continue
		}
		encoded := b.vector(appendRanges(nil, rows))
		b.StartObject(1)
		b.PrependUOffsetTSlot(0, encoded, 0)
		nodes[c] = b.EndObject()
	}
	fields := [...]flatbuffers.UOffsetT{
		3: b.viewport(u.Viewport), 5: b.vector(u.Columns), 6: b.vector(appendRanges(nil, u.Added)),
		7: b.vector(appendRanges(nil, u.Removed)), 8: b.vector(appendShifts(nil, u.Shifts)), 10: b.CreateVectorOfTables(nodes),
	}
	b.StartObject(12)
	b.PrependInt64Slot(0, u.FirstCycle, 0)
	b.PrependInt64Slot(1, u.LastCycle, 0)
	b.PrependInt64Slot(11, u.Size, 0)
	for slot, field := range fields {
		b.PrependUOffsetTSlot(slot, field, 0)
	}
	b.PrependBoolSlot(2, u.Snapshot, false)
	b.PrependBoolSlot(4, u.Viewport != nil && u.Viewport.Reverse, false)
	return b.wrapped(updateKind)
}

// ReadUpdate reads the metadata of a table with that many columns. Added has only the rows whose values follow, which
// in a snapshot that grows over several updates may be fewer than the table gained, or include rows sent before.
func ReadUpdate(metadata []byte, columns int) (*Update, error) {
	u := &Update{Modified: make([]Ranges, columns)}
	return u, unwrap(metadata, []int64{updateKind}, func(_ int64, message framing.Flat) (err error) {
		u.FirstCycle, u.LastCycle, u.Snapshot = message.Int(0, 8), message.Int(1, 8), message.Int(2, 1) != 0
		u.Columns, u.Size = message.Bytes(5), message.Int(11, 8)
		read := func(bytes []byte) (rows Ranges) {
			if err == nil {
				rows, _, err = readRanges(bytes)
			}
			return rows
		}
		if u.Viewport, err = readViewport(message, 3, 4); err == nil {
			u.Shifts, err = readShifts(message.Bytes(8))
		}
		if u.Added, u.Removed = read(message.Bytes(6)), read(message.Bytes(7)); message.Has(9) {
			u.Added = read(message.Bytes(9))
		}
		if message.Len(10) > columns {
			return fault.Input("it modifies more columns than the table has")
		}
		for c := range message.Len(10) {
			u.Modified[c] = read(message.Element(10, c).Bytes(0))
		}
		return err
	})
}
