package kafkaqueue

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"deephavengo/queue"
)

// Owners read, handle keys in any order, commit and die at random. A key's state counts its events up to three and
// then empties, and each event emits its offset and the state that it met.
func TestLedgerAcrossCrashes(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var records []*kgo.Record
		want, got := map[string][]string{}, map[string][]string{}
		for offset := range int64(120) {
			key := fmt.Sprint(random.IntN(8))
			records = append(records, &kgo.Record{Key: []byte(key), Offset: offset})
			want[key] = append(want[key], fmt.Sprint(offset, strings.Repeat("x", len(want[key])%3)))
		}
		var topic []stored
		for progress := int64(0); progress < int64(len(records)); {
			l, queued := newLedger(), map[string][]queue.Item[*entry, Event]{}
			for _, s := range topic {
				l.load(nil, s)
			}
			l.next = progress
			for random.IntN(60) > 0 {
				switch key := fmt.Sprint(random.IntN(8)); {
				case random.IntN(5) == 0:
					for _, item := range l.admit(nil, nil, records[l.next:min(int(l.next)+random.IntN(9), len(records))]) {
						queued[item.Key.key] = append(queued[item.Key.key], item)
					}
				case random.IntN(4) == 0:
					changes, emitted, reached, _ := l.take()
					topic, progress = append(topic, changes...), reached
					for _, r := range emitted {
						got[string(r.Key)] = append(got[string(r.Key)], string(r.Value))
					}
				case len(queued[key]) > 0:
					e, offset := queued[key][0].Key, queued[key][0].Event.Offset
					queued[key] = queued[key][1:]
					state := strings.Repeat("x", (len(e.state)+1)%3)
					l.finish(e, 1, newState{state, true}, &kgo.Record{Key: []byte(key), Value: fmt.Append(nil, offset, e.state)})
				}
			}
		}
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
		last := newLedger()
		for _, s := range topic {
			last.load(nil, s)
		}
		for key, events := range want {
			if kept := last.entries[key] != nil; kept != (len(events)%3 != 0) {
				t.Fatalf("seed %d: after %d events, key %s is kept: %v", seed, len(events), key, kept)
			}
		}
	}
}

func TestVersionOneStillReads(t *testing.T) {
	read := func(key, value string) (stored, error) {
		bytes, _ := hex.DecodeString(value)
		return parseStored(&topics{id: [16]byte{15: 7}}, &kgo.Record{Key: []byte(key), Value: bytes})
	}
	if s, err := read("kA", "0100000000000001027b7d"); s != (stored{key: "A", state: "{}", offset: 258}) {
		t.Fatal(s, err)
	}
	if s, err := read("p", "010000000000000005"+strings.Repeat("00", 15)+"07"); err != nil || !s.isProgress || s.offset != 5 {
		t.Fatal(s, err)
	}
	for message, record := range map[string][2]string{
		"version 2": {"kA", "020000000000000001"}, "no queue wrote": {"", "01"}, "another topic": {"p", "01000000000000000500"},
	} {
		if _, err := read(record[0], record[1]); err == nil || !strings.Contains(err.Error(), message) {
			t.Fatalf("got %v, want %s", err, message)
		}
	}
}
