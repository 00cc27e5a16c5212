package join

import (
	"math"
	"regexp"
	"slices"

	"deephavengo/engine/column"
	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/join/grouped"
	"deephavengo/engine/rowset"
	"deephavengo/engine/table"
	"deephavengo/engine/vec"
)

// Range adds to each left row vectors of the right rows whose stamps lie in its range, in order of stamp.
type Range struct {
	// On has the exact matches and then the range, such as `Start < Stamp <= End`. A leading `<-` takes in the row
	// before the range if none is at its start, and a trailing `->` the row after it if none is at its end.
	On []string `json:"on"`
	// Aggregations are all of the kind "group".
	Aggregations []aggregate.Aggregation `json:"aggs"`
}

var rangeMatch = regexp.MustCompile(`^(<-)?\s*([^<>=\s-]+)\s*(<=?)\s*([^<>=\s-]+)\s*(<=?)\s*([^<>=\s-]+)\s*(->)?$`)

// bound is one end of the ranges.
type bound struct {
	column.Column
	strict, widened bool
}

type rangeJoin struct {
	state
	start, end bound
	// leftReads has the left columns that decide a range.
	leftReads table.ColumnSet
}

// Apply implements ops.Spec.
func (r Range) Apply(ctx *exec.Context, _ ops.Env, inputs ...*table.Table) (*table.Table, error) {
	on, parts, err := r.parse()
	if err != nil {
		return nil, err
	}
	m, err := newMatch(inputs, on)
	if err != nil {
		return nil, err
	}
	if err := r.findGroups(m); err != nil {
		return nil, err
	}
	j := &rangeJoin{leftReads: table.ColumnsAt(m.leftKey...)}
	end, stamp, _ := m.takeStamps()
	start, _, err := m.takeStamps()
	if err != nil {
		return nil, err
	}
	j.start, j.end = bound{m.left.Columns[start], parts[3] == "<", parts[1] != ""}, bound{m.left.Columns[end], parts[5] == "<", parts[7] != ""}
	byPlace := grouped.Layout{Key: m.leftKey, Stamp: []int{start, end}, Computed: &places{start: j.start.Column, end: j.end.Column}}
	if j.state, err = groupByStamp(ctx, m, byPlace, stamp); err != nil {
		return nil, err
	}
	plan := Columns{r.On, m.names}.plan("range_join")
	if m.right.Live() {
		return j.follow(ctx, plan)
	}
	return j.sliceOnRead(ctx, plan)
}

// parse returns the exact matches, followed by those of the start and the end with the stamp.
func (r Range) parse() (on []table.Pair, parts []string, err error) {
	texts := items(r.On)
	if len(texts) > 0 {
		parts = rangeMatch.FindStringSubmatch(texts[len(texts)-1])
	}
	if parts == nil {
		return nil, nil, fault.Input("the last match of range_join must be a range such as `Start < Stamp <= End`, but on is %q", r.On)
	}
	if parts[1] != "" && parts[3] == "<" || parts[7] != "" && parts[5] == "<" {
		return nil, nil, fault.Input("in %q, an arrow needs <= at its end of the range", parts[0])
	}
	on, err = table.ParsePairs(append(texts[:len(texts)-1], parts[2]+"="+parts[4], parts[6]+"="+parts[4]))
	return on, parts, err
}

func (r Range) findGroups(m *match) error {
	var columns []string
	for _, a := range r.Aggregations {
		if a.Kind != "group" || len(a.Columns) == 0 || a.Limit != 0 {
			return fault.Input("range_join takes only agg.group with columns, not %v: group, then use a formula such as sum(X)", a)
		}
		columns = append(columns, a.Columns...)
	}
	groups, err := parsePairs(columns)
	if err != nil {
		return err
	}
	if m.added, err = findRight(m.right, groups); err != nil {
		return err
	}
	m.names = leftNames(groups)
	return table.CheckNames(m.names...)
}

// shape takes over the vector columns, and returns their positions. One with a left column's name replaces it.
func (j *rangeJoin) shape(vectors []column.Column) (table.Shape, table.ColumnSet) {
	shape, positions := j.shareLeft(), make([]int, len(vectors))
	for i, name := range j.names {
		if positions[i] = slices.Index(shape.Names, name); positions[i] >= 0 {
			shape.Columns[positions[i]].Release()
			shape.Columns[positions[i]] = vectors[i]
			continue
		}
		positions[i], shape.Names, shape.Columns = len(shape.Names), append(shape.Names, name), append(shape.Columns, vectors[i])
	}
	return shape, table.ColumnsAt(positions...)
}

// noRange is the lo of a left row whose range makes no sense, and whose vectors are null.
const noRange = -1

// ranges returns, for each left row, the ranks of its right rows in its slot's bucket.
func (j *rangeJoin) ranges(s *vec.Scratch, rows rowset.Keys, when column.When) []stretch {
	starts, ends := grouped.StampsOf(s, j.start.Read(s, rows, when)), grouped.StampsOf(s, j.end.Read(s, rows, when))
	found := vec.Take[stretch](s, rows.Len())
	for i, slot := range j.leftSlots(s, rows, when) {
		if start, end := starts.At(i), ends.At(i); rows.At(i) != rowset.NoKey && j.makesSense(start, end) {
			lo, hi := j.locate(s, j.rightRows.Bucket(slot), start, end)
			found[i] = stretch{slot, lo, hi}
		} else {
			found[i] = stretch{slot, noRange, noRange}
		}
	}
	return found
}

func (j *rangeJoin) isNaN(code uint64) bool {
	return code == math.MaxUint64 && j.end.Type().IsFloating()
}

func (j *rangeJoin) makesSense(start, end grouped.Stamp) bool {
	if j.isNaN(start.Code) || j.isNaN(end.Code) {
		return false
	}
	order := start.Compare(end)
	return start.IsNull() || end.IsNull() || order < 0 || order == 0 && !j.start.strict && !j.end.strict
}

// locate takes a null start or end as no limit. Right rows with null or NaN stamps are in no range.
func (j *rangeJoin) locate(s *vec.Scratch, b grouped.Bucket, start, end grouped.Stamp) (lo, hi int) {
	right, n := j.rightRows, b.Len()
	has := func(rank int, stamp grouped.Stamp) bool {
		return rank >= 0 && rank < n && right.StampOf(s, b.At(rank)).Compare(stamp) == 0
	}
	if lo = right.Count(s, b, start, j.start.strict || start.IsNull()); j.start.widened && lo > 0 && !has(lo, start) && !has(lo-1, grouped.Stamp{}) {
		lo--
	}
	if hi = n; !end.IsNull() {
		if hi = right.Count(s, b, end, !j.end.strict); j.end.widened && hi < n && !has(hi-1, end) {
			hi++
		}
	}
	if hi > 0 && j.isNaN(b.At(hi-1).Code) {
		hi = b.CountBelow(math.MaxUint64)
	}
	return lo, max(lo, hi)
}
