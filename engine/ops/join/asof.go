package join

import (
	"errors"
	"regexp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/sorting"
	"deephavengo/engine/table"
)

// AsOf adds to each left row the last right row at or before its stamp or, if Reverse is set, the first at or after
// it. The last match in On names the stamps, as `Name`, `Left >= Right` or `Left > Right`; reversed, with <= or <.
type AsOf struct {
	Columns
	Reverse bool `json:"reverse"`
}

var stampMatch = regexp.MustCompile(`^([^<>=\s]+)(?:\s*([<>]=?)\s*([^<>=\s]+))?$`)

func (a AsOf) name() (operation, sign string) {
	if a.Reverse {
		return "raj", "<"
	}
	return "aj", ">"
}

// parse returns the matches, that of the stamps last, and whether equal stamps do not match.
func (a AsOf) parse() (on []table.Pair, strict bool, err error) {
	texts := items(a.On)
	operation, sign := a.name()
	if len(texts) == 0 {
		return nil, false, fault.Input("%s needs a column to compare, as the last match in on", operation)
	}
	last := texts[len(texts)-1]
	parts := stampMatch.FindStringSubmatch(last)
	if parts == nil || parts[2] != "" && parts[2][:1] != sign {
		return nil, false, fault.Input("the last match of %s must be `Name`, `Left %s= Right` or `Left %s Right`, not %q", operation, sign, sign, last)
	}
	if parts[2] != "" {
		texts[len(texts)-1] = parts[1] + "=" + parts[3]
	}
	on, err = table.ParsePairs(texts)
	return on, parts[2] == sign, err
}

// withMatched puts the right's matched columns first, and adds those that joins leaves out if their names are free.
func withMatched(joins, on []table.Pair, left *table.Table) []table.Pair {
	var first []table.Pair
	for _, pair := range on {
		if pair.Left == pair.Right {
			continue
		}
		_, taken := left.Lookup(pair.Right)
		if at := slices.IndexFunc(joins, func(join table.Pair) bool { return join.Right == pair.Right }); at >= 0 {
			first = append(first, joins[at])
			joins = slices.Delete(joins, at, at+1)
		} else if !taken && !slices.Contains(leftNames(slices.Concat(first, joins)), pair.Right) {
			first = append(first, table.Pair{Left: pair.Right, Right: pair.Right})
		}
	}
	return append(first, joins...)
}

// Apply implements ops.Spec.
func (a AsOf) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	on, strict, err := a.parse()
	if err != nil {
		return nil, err
	}
	m, err := newMatch(inputs, on)
	if err != nil {
		return nil, err
	}
	joins, err := joinsOrRest(a.Joins, m.right, leftNames(on))
	if err != nil {
		return nil, err
	}
	if err := m.add(withMatched(joins, on, m.left)); err != nil {
		return nil, err
	}
	leftReads := table.ColumnsAt(m.leftKey...)
	leftStamp, rightStamp, err := m.takeStamps()
	if err != nil {
		return nil, err
	}
	operation, _ := a.name()
	stamps := asOfStamps{m.left.Columns[leftStamp], m.right.Columns[rightStamp], a.Reverse, strict == a.Reverse}
	if !m.left.Live() && !m.right.Live() && sorting.Exact(stamps.left.Type()) {
		if matches, err := sweepMatches(ctx, m, stamps); err == nil {
			return m.staticLookup(matches, a.plan(operation)), nil
		} else if !errors.Is(err, errNotAscending) {
			return nil, err
		}
	}
	st, err := groupByStamp(ctx, m, grouped.Layout{Key: m.leftKey, Stamp: []int{leftStamp}}, rightStamp)
	if err != nil {
		return nil, err
	}
	by := &byStamp{state: st, stamps: stamps}
	by.fitHints(ctx)
	return lookupJoin(ctx, m, by, leftReads, a.plan(operation))
}

// asOfStamps is what an as-of join compares, and how.
type asOfStamps struct {
	left, right column.Column
	reverse     bool
	// orEqual is set when a right row with an equal stamp comes before the left row.
	orEqual bool
}

// bump is what to add to a left row's code, so that the right rows before it are those with lower codes.
func (st asOfStamps) bump() uint64 {
	if st.orEqual {
		return 1
	}
	return 0
}

// takeStamps removes the last match from the key, and returns its columns.
func (m *match) takeStamps() (left, right int, err error) {
	last := len(m.leftKey) - 1
	left, right, m.leftKey, m.rightKey = m.leftKey[last], m.rightKey[last], m.leftKey[:last], m.rightKey[:last]
	t := m.left.Columns[left].Type()
	if t.Kind == dtype.Any && t != dtype.BigDecimal && t != dtype.BigInteger && t != dtype.ZonedDateTime {
		err = fault.Input("cannot join by the order of %s: values of type %v have none", m.left.Names[left], t)
	}
	return left, right, err
}

func groupByStamp(ctx *exec.Context, m *match, left grouped.Layout, rightStamp int) (state, error) {
	st, err := newState(m)
	if err != nil {
		return st, err
	}
	st.rightRows, err = grouped.New(ctx, m.right, st.slots, grouped.Layout{Key: m.rightKey, Stamp: []int{rightStamp}, InRowOrder: true})
	if err == nil && m.right.Live() {
		st.leftRows, err = grouped.New(ctx, m.left, st.slots, left)
	}
	if err != nil {
		st.free()
	}
	return st, err
}
