package barrage

import (
	"encoding/binary"
	"math"
	"slices"

	"deephavengo/engine/arrowio/framing"
	"deephavengo/engine/fault"
)

// A row set travels as commands, each a kind and the width of the number after it. The values are distances: one that
// is not negative starts a range, and a negative one ends it.
const (
	oneValue   = 0x08
	shortArray = 0x10
	byteArray  = 0x18
	endOfSet   = 0x20
	widthBits  = 0x07

	mostShifts = 1 << 26
)

var (
	widths    = [8]int{1: 2, 2: 4, 3: 8, 4: 1}
	errRowSet = fault.Input("a Barrage row set is malformed")
)

func appendRanges(bytes []byte, rs Ranges) []byte {
	var small []byte
	flush := func() {
		if len(small) > 0 {
			bytes, small = append(appendCommand(bytes, byteArray, int64(len(small))), small...), small[:0]
		}
	}
	add := func(value int64) {
		if value == int64(int8(value)) {
			small = append(small, byte(value))
			return
		}
		flush()
		bytes = appendCommand(bytes, oneValue, value)
	}
	var cursor int64
	for _, r := range rs {
		add(r.Lo - cursor)
		if cursor = r.Hi - 1; cursor > r.Lo {
			add(r.Lo - cursor)
		}
	}
	flush()
	return append(bytes, endOfSet)
}

func appendCommand(bytes []byte, kind byte, number int64) []byte {
	switch number {
	case int64(int8(number)):
		return append(bytes, kind|4, byte(number))
	case int64(int16(number)):
		return binary.LittleEndian.AppendUint16(append(bytes, kind|1), uint16(number))
	case int64(int32(number)):
		return binary.LittleEndian.AppendUint32(append(bytes, kind|2), uint32(number))
	}
	return binary.LittleEndian.AppendUint64(append(bytes, kind|3), uint64(number))
}

// rangeReader turns distances into ranges.
type rangeReader struct {
	ranges Ranges
	cursor int64
	open   bool
}

func (r *rangeReader) add(value int64) bool {
	next := r.cursor + max(value, -value)
	if value == math.MinInt64 || next < r.cursor || value < 0 && !r.open || value == 0 && len(r.ranges) > 0 {
		return false
	}
	end := min(next, math.MaxInt64-1) + 1 // a viewport may end at the highest number
	if r.open = value >= 0; r.open {
		r.ranges = r.ranges.With(next, end)
	} else {
		r.ranges = r.ranges.With(r.cursor+1, end)
	}
	r.cursor = next
	return next < math.MaxInt64 || value < 0
}

// readRanges reads one set, and returns the bytes after it. No bytes are an empty set.
func readRanges(bytes []byte) (_ Ranges, rest []byte, err error) {
	if len(bytes) == 0 {
		return nil, nil, nil
	}
	var r rangeReader
	for len(bytes) > 0 && bytes[0] != endOfSet {
		kind, width := bytes[0]&^widthBits, widths[bytes[0]&widthBits]
		if width == 0 || len(bytes) <= width {
			return nil, nil, errRowSet
		}
		count := int64(1)
		if bytes = bytes[1:]; kind == shortArray || kind == byteArray {
			count, bytes = framing.Signed(bytes[:width]), bytes[width:]
			if width = 1; kind == shortArray {
				width = 2
			}
		} else if kind != oneValue {
			return nil, nil, errRowSet
		}
		if count < 0 || count > int64(len(bytes)/width) {
			return nil, nil, errRowSet
		}
		for ; count > 0; count, bytes = count-1, bytes[width:] {
			if !r.add(framing.Signed(bytes[:width])) {
				return nil, nil, errRowSet
			}
		}
	}
	if len(bytes) == 0 {
		return nil, nil, errRowSet
	}
	return r.ranges, bytes[1:], nil
}

// appendShifts writes three sets: the first keys, the last keys and where the first keys go.
func appendShifts(bytes []byte, shifts []Shift) []byte {
	var sets [3]Ranges
	for _, s := range shifts {
		for i, key := range [3]int64{s.Lo, s.Hi - 1, s.Lo + s.By} {
			sets[i] = sets[i].With(key, key+1)
		}
	}
	return appendRanges(appendRanges(appendRanges(bytes, sets[0]), sets[1]), sets[2])
}

func readShifts(bytes []byte) (shifts []Shift, err error) {
	var lists [3][]int64
	for i := range lists {
		var set Ranges
		if set, bytes, err = readRanges(bytes); err != nil {
			return nil, err
		}
		if set.Count() > mostShifts || i > 0 && set.Count() != int64(len(lists[0])) {
			return nil, errRowSet
		}
		lists[i] = slices.Collect(set.All)
	}
	for i, first := range lists[0] {
		s := Shift{Range{first, lists[1][i] + 1}, lists[2][i] - first}
		if s.Hi <= s.Lo || s.Hi+s.By < 0 || i > 0 && (s.Lo < shifts[i-1].Hi || s.Lo+s.By < shifts[i-1].Hi+shifts[i-1].By) {
			return nil, errRowSet
		}
		shifts = append(shifts, s)
	}
	return shifts, nil
}
