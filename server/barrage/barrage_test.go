package barrage

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"deephavengo/engine/fault"
)

func TestRowSetsHaveTheProtocolsBytes(t *testing.T) {
	if got := appendRanges(nil, Span(0, 10)); !bytes.Equal(got, []byte{0x1C, 0x02, 0x00, 0xF7, 0x20}) {
		t.Errorf("keys 0 to 9 are %x", got)
	}
	if got, _, err := readRanges([]byte{0x14, 0x02, 0x00, 0x01, 0xFF, 0xFF, 0x20}); err != nil || !slices.Equal(got, Span(256, 258)) {
		t.Errorf("an array of shorts gave %v, %v", got, err)
	}
}

func TestMessagesSurviveEncoding(t *testing.T) {
	rows := Span(0, 1).With(300, 70_000).With(1<<40, 1<<41)
	u := &Update{
		FirstCycle: 3, LastCycle: 5, Snapshot: true, Viewport: &Viewport{Span(4, 9), true}, Columns: Columns{5}, Removed: Span(1, 2),
		Added: rows, Shifts: []Shift{{Range{2, 3}, -1}, {Range{3, 90}, 7}}, Modified: []Ranges{nil, rows, rows}, Size: 12,
	}
	if got, err := ReadUpdate(u.Encode(), 3); err != nil || !reflect.DeepEqual(got, u) {
		t.Errorf("got %+v, %v", got, err)
	}
	r := Request{Ticket: []byte("s/t"), Columns: Columns{1}, Viewport: u.Viewport, Interval: time.Second, BatchRows: 4, MessageBytes: 9, AsLists: true}
	if got, err := ReadRequest(r.Encode()); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzMessages(f *testing.F) {
	f.Add((&Update{Added: Span(2, 500), Shifts: []Shift{{Range{1, 4}, 2}}, Modified: []Ranges{Span(0, 1)}}).Encode())
	f.Add(Request{Ticket: []byte("s/t"), Viewport: &Viewport{Positions: Span(0, 100)}}.Encode())
	f.Add([]byte{0x1C, 0x02, 0x00, 0xF7, 0x20})
	f.Fuzz(func(t *testing.T, data []byte) {
		_, requestErr := ReadRequest(data)
		_, updateErr := ReadUpdate(data, 2)
		set, _, setErr := readRanges(data)
		for _, err := range []error{requestErr, updateErr, setErr} {
			if err != nil && !errors.Is(err, fault.ErrInput) {
				t.Fatal(err)
			}
		}
		if again, _, err := readRanges(appendRanges(nil, set)); err != nil || !slices.Equal(again, set) {
			t.Fatalf("%v came back as %v, %v", set, again, err)
		}
	})
}
