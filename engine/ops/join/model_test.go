package join_test

import (
	"math"
	"slices"
	"strings"

	"deephavengo/engine/enginetest"
	"deephavengo/engine/ops/join"
)

type (
	row   = enginetest.Row
	frame = enginetest.Frame
)

// naive joins frames by nested loops. Its right columns are named R and the old name.
type naive struct{ on, added []string }

func (n naive) columns() join.Columns {
	c := join.Columns{On: slices.Clone(n.on)}
	for _, name := range n.added {
		c.Joins = append(c.Joins, "R"+name+" = "+name)
	}
	return c
}

func pick(f frame, r row, names ...string) row {
	picked := make(row, len(names))
	for i, name := range names {
		if r != nil {
			picked[i] = r[f.Index(name)]
		}
	}
	return picked
}

func (n naive) matches(left frame, l row, right frame) (matches []row) {
	key := pick(left, l, n.on...)
	for _, r := range right.Rows {
		if slices.EqualFunc(n.on, key, func(name string, value any) bool { return enginetest.Compare(r[right.Index(name)], value) == 0 }) {
			matches = append(matches, r)
		}
	}
	return matches
}

func (n naive) header(left frame) frame {
	return frame{Names: slices.Concat(left.Names, strings.Fields("R"+strings.Join(n.added, " R")))}
}

// join gives a row for each right row, or nil, that choose returns.
func (n naive) join(choose func(left frame, l row, matches []row) []row) func(...frame) frame {
	return func(in ...frame) frame {
		out := n.header(in[0])
		for _, l := range in[0].Rows {
			for _, r := range choose(in[0], l, n.matches(in[0], l, in[1])) {
				out.Rows = append(out.Rows, slices.Concat(l, pick(in[1], r, n.added...)))
			}
		}
		return out
	}
}

func one(rows []row, last bool) []row {
	switch {
	case len(rows) == 0:
		return []row{nil}
	case last:
		return rows[len(rows)-1:]
	default:
		return rows[:1]
	}
}

func sortedBy(rows []row, at int) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return enginetest.Compare(a[at], b[at]) })
}

func (n naive) asOf(stamp string, reverse, strict bool) func(...frame) frame {
	return n.join(func(left frame, l row, matches []row) []row {
		at := left.Index(stamp)
		return one(sortedBy(slices.DeleteFunc(matches, func(r row) bool {
			order := enginetest.Compare(r[at], l[at])
			return order == 0 && strict || order != 0 && order > 0 != reverse
		}), at), !reverse)
	})
}

func (n naive) cross(keepLeft, keepRight bool) func(...frame) frame {
	return func(in ...frame) frame {
		out := n.join(func(_ frame, _ row, matches []row) []row {
			if keepLeft && matches == nil {
				return []row{nil}
			}
			return matches
		})(in...)
		for _, r := range in[1].Rows {
			if keepRight && n.matches(in[1], r, in[0]) == nil {
				l := make(row, len(in[0].Names))
				for _, name := range n.on {
					l[in[0].Index(name)] = r[in[1].Index(name)]
				}
				out.Rows = append(out.Rows, slices.Concat(l, pick(in[1], r, n.added...)))
			}
		}
		return out
	}
}

type rangeEnd struct {
	name            string
	strict, widened bool
}

func isNaN(value any) bool {
	x, isDouble := value.(float64)
	return isDouble && math.IsNaN(x)
}

// cut drops the rows beyond one end of a range: the start if outward is -1, and the end if it is 1.
func (e rangeEnd) cut(rows []row, at int, limit any, outward int) (dropped int) {
	exact := false
	for _, r := range rows {
		order := enginetest.Compare(r[at], limit) * outward
		if exact = exact || order == 0; limit != nil && (order > 0 || order == 0 && e.strict) {
			dropped++
		}
	}
	if e.widened && !exact {
		return max(dropped-1, 0)
	}
	return dropped
}

func (n naive) ranges(start rangeEnd, stamp string, end rangeEnd) func(...frame) frame {
	return func(in ...frame) frame {
		out, at := n.header(in[0]), in[1].Index(stamp)
		for _, l := range in[0].Rows {
			from, to, cells := l[in[0].Index(start.name)], l[in[0].Index(end.name)], make(row, len(n.added))
			order := enginetest.Compare(from, to)
			if !isNaN(from) && !isNaN(to) && (from == nil || to == nil || order < 0 || order == 0 && !start.strict && !end.strict) {
				rows := sortedBy(slices.DeleteFunc(n.matches(in[0], l, in[1]), func(r row) bool { return r[at] == nil || isNaN(r[at]) }), at)
				lo := start.cut(rows, at, from, -1)
				for i, name := range n.added {
					values := row{}
					for _, r := range rows[lo:max(lo, len(rows)-end.cut(rows, at, to, 1))] {
						values = append(values, r[in[1].Index(name)])
					}
					cells[i] = values
				}
			}
			out.Rows = append(out.Rows, slices.Concat(l, cells))
		}
		return out
	}
}

func (n naive) whereIn(not bool) func(...frame) frame {
	return func(in ...frame) frame {
		return frame{Names: in[0].Names, Rows: slices.DeleteFunc(slices.Clone(in[0].Rows), func(l row) bool {
			return n.matches(in[0], l, in[1]) == nil != not
		})}
	}
}
