package join

import (
	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/keys"
	"deephavengo/engine/mem"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/prefetch"
	"deephavengo/engine/rowset"
	"deephavengo/engine/scan"
	"deephavengo/engine/vec"
)

// duplicate is the answer for a key that has several right rows, when none may be chosen.
const duplicate int64 = -2

// anyMatch is the choice of where_in, whose answer is 0 for every key that has right rows.
const anyMatch Choice = "any"

// byKey is the matcher of joins in which all left rows with one key have the same match.
type byKey struct {
	state
	choice Choice
	// answers has the match of each slot, after that of keys.Absent.
	answers mem.Array[int64]
	// mayFail is set when some answer could be an error.
	mayFail bool
}

func newByKey(ctx *exec.Context, m *match, choice Choice) (*byKey, error) {
	st, err := newState(m)
	if err != nil {
		return nil, err
	}
	b := &byKey{state: st, choice: choice, mayFail: choice == ExactlyOne || choice == ErrorOnDuplicate && m.right.Live()}
	if m.right.Live() {
		err = b.loadLive(ctx)
	} else {
		err = b.loadStatic(ctx)
	}
	if err != nil {
		b.free()
		return nil, err
	}
	return b, nil
}

func (b *byKey) free() {
	b.state.free()
	b.answers.Free()
}

func (b *byKey) needsOrder() bool { return b.choice == First || b.choice == Last }

func (b *byKey) loadStatic(ctx *exec.Context) (err error) {
	var rows rowset.Sequence = b.right.Rows
	if b.needsOrder() {
		if rows, err = b.right.InOrder(ctx); err != nil {
			return err
		}
	}
	slots, err := b.rightSlots(ctx, rows)
	defer slots.Free()
	if err != nil {
		return err
	}
	if err := b.answers.Grow(b.slots.Slots()+1, rowset.NoKey); err != nil {
		return err
	}
	answers := b.answers.Values[1:]
	if b.choice == anyMatch && !b.leftIsSmaller() {
		clear(answers)
		return nil
	}
	return scan.Serial(ctx, rows, func(s *vec.Scratch, c scan.Chunk) error {
		found := slots.Values[c.Start:c.End()]
		prefetch.Scattered(answers, found, 0)
		for i, key := range c.Keys.Values(s) {
			if found[i] == keys.Absent {
				continue
			}
			switch answer := &answers[found[i]]; {
			case b.choice == anyMatch:
				*answer = 0
			case *answer == rowset.NoKey || b.choice == Last:
				*answer = key
			case b.choice != First:
				*answer, b.mayFail = duplicate, true
			}
		}
		return nil
	})
}

func (b *byKey) loadLive(ctx *exec.Context) (err error) {
	if b.rightRows, err = grouped.New(ctx, b.right, b.slots, grouped.Layout{Key: b.rightKey, InRowOrder: b.needsOrder()}); err != nil {
		return err
	}
	if !b.left.Blink { // whose rows keep the match that they arrived with
		if b.leftRows, err = grouped.New(ctx, b.left, b.slots, grouped.Layout{Key: b.leftKey}); err != nil {
			return err
		}
	}
	if err := b.answers.Grow(b.slots.Slots()+1, rowset.NoKey); err != nil {
		return err
	}
	for slot := range int32(b.slots.Slots()) {
		b.answers.Values[slot+1] = b.choose(b.rightRows.Bucket(slot))
	}
	return nil
}

func (b *byKey) choose(rows grouped.Bucket) int64 {
	switch n := rows.Len(); {
	case n == 0:
		return rowset.NoKey
	case b.choice == anyMatch:
		return 0
	case n == 1 || b.choice == First:
		return rows.At(0).Key
	case b.choice == Last:
		return rows.At(n - 1).Key
	default:
		return duplicate
	}
}

func (b *byKey) find(s *vec.Scratch, _ int, rows rowset.Keys, matches []int64) {
	answers, slots := b.answers.Values, b.checkedSlots(s, rows)
	matches = matches[:len(slots)]
	for i, slot := range slots {
		matches[i] = answers[slot+1]
	}
}

// checkedSlots fails if the choice does not allow some left row's answer.
func (b *byKey) checkedSlots(s *vec.Scratch, rows rowset.Keys) []int32 {
	slots, lowest := b.leftSlots(s, rows, column.Current), rowset.NoKey
	if !b.mayFail {
		return slots
	}
	if b.choice == ExactlyOne {
		lowest = 0
	}
	for i, slot := range slots {
		if found := b.answers.Values[slot+1]; found < lowest {
			s.Fail(b.refuse(s, rows.Slice(i, i+1), found))
			break
		}
	}
	return slots
}

func (b *byKey) refuse(s *vec.Scratch, row rowset.Keys, found int64) error {
	key := spellKey(b.right, b.rightKey, column.ReadAll(s, b.leftColumns, row, column.Current), 0)
	if found == rowset.NoKey {
		return fault.Input("the join needs exactly one match for each left row, but the right table has no row%s", key)
	}
	return fault.Input("duplicate right key: the right table has several rows%s. Use join to keep them all, "+
		"or natural_join with type=NaturalJoinType.FIRST_MATCH or LAST_MATCH to choose one", key)
}

func (b *byKey) update(ctx *exec.Context, modified rowset.Keys) (suspects, changed rowset.Keys, err error) {
	if b.rightRows == nil {
		return suspects, changed, nil
	}
	if err = b.begin(ctx); err == nil {
		err = b.answers.Grow(b.slots.Slots()+1, rowset.NoKey)
	}
	if err != nil {
		return suspects, changed, err
	}
	var suspectKeys, changedKeys []int64
	for _, slot := range b.rightRows.Touched {
		if answer := b.choose(b.rightRows.Bucket(slot)); answer != b.answers.Values[slot+1] {
			if b.answers.Values[slot+1] = answer; b.leftRows != nil {
				suspectKeys = b.leftRows.Bucket(slot).AppendAll(suspectKeys)
			}
		}
	}
	err = scan.Serial(ctx, modified, func(s *vec.Scratch, c scan.Chunk) error {
		for i, slot := range b.rightRows.Find(s, c.Keys, column.Current) {
			if b.answers.Values[slot+1] == c.Keys.At(i) {
				changedKeys = b.leftRows.Bucket(slot).AppendAll(changedKeys)
			}
		}
		return nil
	})
	return ascending(suspectKeys), ascending(changedKeys), err
}
