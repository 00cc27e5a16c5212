package join

import (
	"errors"
	"math"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/mem"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/sorting"
	"deephavengo/engine/vec"
)

// errNotAscending ends a sweep, after which the join groups the right rows instead.
var errNotAscending = errors.New("the stamps do not ascend")

// sweep is the as-of join of static tables whose stamps both ascend, as times mostly do. It walks the two tables
// together and keeps each key's match at the present stamp, so nothing is grouped or searched.
type sweep struct {
	state
	stamps asOfStamps
	// events has the right rows in order, and then one that no left row passes.
	events mem.Array[event]
	// initial has the match of each slot before any event, after that of keys.Absent.
	initial mem.Array[int64]
}

// event is a right row. The left rows that have passed it find its match in its place among the slots.
type event struct {
	code  uint64
	match int64
	place int32
}

// sweeper is how far one worker has come.
type sweeper struct {
	passed  int
	bound   uint64
	matches mem.Array[int64]
}

// sweepMatches returns the right key of each left row, or errNotAscending.
func sweepMatches(ctx *exec.Context, m *match, stamps asOfStamps) (matches mem.Array[int64], err error) {
	st, err := newState(m)
	if err != nil {
		return matches, err
	}
	w, sweepers := &sweep{state: st, stamps: stamps}, make([]sweeper, ctx.Workers)
	defer w.free()
	for i := range sweepers {
		defer sweepers[i].matches.Free()
	}
	if err = w.probe(ctx); err == nil {
		err = w.listEvents(ctx)
	}
	if err == nil {
		matches, err = mem.Make[int64](m.left.Size())
	}
	if err == nil {
		err = scan.Parallel(ctx, m.left.Rows, func(s *vec.Scratch, c scan.Chunk) error {
			return w.advance(s, &sweepers[c.Worker], c.Keys, matches.Values[c.Start:c.End()])
		})
	}
	if err != nil {
		matches.Free()
	}
	return matches, err
}

func (w *sweep) free() {
	w.state.free()
	w.events.Free()
	w.initial.Free()
}

func codesOf(s *vec.Scratch, stamp column.Column, rows rowset.Keys) []uint64 {
	codes := vec.Take[uint64](s, rows.Len())
	sorting.Codes(s, codes, stamp.Read(s, rows, column.Current))
	return codes
}

// probe refuses shuffled left rows before any work is spent on the right ones.
func (w *sweep) probe(ctx *exec.Context) error {
	return scan.Range(ctx, w.left.Rows, 0, min(w.left.Size(), ctx.ChunkRows), 0, func(s *vec.Scratch, c scan.Chunk) error {
		if !slices.IsSorted(codesOf(s, w.stamps.left, c.Keys)) {
			return errNotAscending
		}
		return nil
	})
}

func (w *sweep) listEvents(ctx *exec.Context) error {
	rows, err := w.right.InOrder(ctx)
	if err != nil {
		return err
	}
	if w.events, err = mem.Make[event](rows.Len() + 1); err != nil {
		return err
	}
	events := w.events.Values
	events[rows.Len()].code = math.MaxUint64
	err = scan.Parallel(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		codes := codesOf(s, w.stamps.right, rows.Chunk(s, max(c.Start-1, 0), c.End()))
		if !slices.IsSorted(codes) {
			return errNotAscending
		}
		for i, code := range codes[len(codes)-c.Keys.Len():] {
			events[c.Start+i] = event{code: code, match: c.Keys.At(i)}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slots, err := w.slots.Assign(ctx, w.right.At(w.rightKey), rows)
	if err != nil {
		return err
	}
	defer slots.Free()
	if err := w.initial.Grow(w.slots.Slots()+1, rowset.NoKey); err != nil {
		return err
	}
	return scan.Serial(ctx, rowset.Run(0, rows.Len()), func(_ *vec.Scratch, c scan.Chunk) error {
		for i := rows.Len() - 1 - c.Start; i >= rows.Len()-c.End(); i-- {
			e := &events[i]
			if e.place = slots.Values[i] + 1; w.stamps.reverse { // passing a row then leads to the next of its key
				e.match, w.initial.Values[e.place] = w.initial.Values[e.place], e.match
			}
		}
		return nil
	})
}

func (w *sweep) advance(s *vec.Scratch, at *sweeper, rows rowset.Keys, matches []int64) error {
	if len(at.matches.Values) == 0 {
		if err := at.matches.Append(w.initial.Values...); err != nil {
			return err
		}
	}
	codes, slots := codesOf(s, w.stamps.left, rows), w.leftSlots(s, rows, column.Current)
	if !at.pass(w.events.Values, codes, w.stamps.bump(), slots, matches) {
		return errNotAscending
	}
	return nil
}

// pass reports whether the bounds ascend. The highest code does not, if bumping it wraps round.
func (at *sweeper) pass(events []event, codes []uint64, bump uint64, slots []int32, matches []int64) bool {
	passed, last, current := at.passed, max(at.bound, bump), at.matches.Values
	next := events[passed].code
	slots, matches = slots[:len(codes)], matches[:len(codes)]
	for i, code := range codes {
		bound := code + bump
		if bound < last {
			return false
		}
		for last = bound; next < bound; next = events[passed].code {
			current[events[passed].place] = events[passed].match
			passed++
		}
		matches[i] = current[slots[i]+1]
	}
	at.passed, at.bound = passed, last
	return true
}
