// Package engine is the entry to the table engine: it finds an operation by name and decodes its arguments.
package engine

import (
	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/aggregate/parts"
	"deephavengo/engine/ops/compare"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/merge"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/outline"
	"deephavengo/engine/ops/partition"
	"deephavengo/engine/ops/perfmon"
	"deephavengo/engine/ops/promise"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/ops/stream"
	"deephavengo/engine/ops/ungroup"
	"deephavengo/engine/ops/updateby"
)

// specs has every operation under its name in the Python API.
var specs = map[string]func() ops.Spec{
	"incremental_release": spec[filter.Release],
	"table_diff":          spec[compare.Diff],
	"attributes":          spec[promise.Attributes],
	"require_none":        spec[promise.RequireNone],
	"partition_by":        spec[partition.By],
	"constituent_list":    spec[partition.List],
	"merge":               spec[merge.Merge],
	"merge_constituents":  spec[merge.Constituents],
	"flatten":             spec[merge.Flatten],
	"add_only_to_blink":   spec[source.ToBlink],

	"update_by": spec[updateby.UpdateBy],

	"snapshot_when": spec[stream.SnapshotWhen],
	"time_window":   spec[stream.TimeWindow],
	"retain":        spec[stream.Retain],
	"remove_blink":  spec[stream.RemoveBlink],

	"update":         spec[derive.Update],
	"select":         spec[derive.Select],
	"view":           spec[derive.View],
	"update_view":    spec[derive.UpdateView],
	"lazy_update":    spec[derive.LazyUpdate],
	"drop_columns":   spec[derive.DropColumns],
	"rename_columns": spec[derive.RenameColumns],
	"move_columns":   spec[derive.MoveColumns],
	"where":          spec[filter.Where],
	"sort":           spec[ordering.Sort],
	"reverse":        spec[ordering.Reverse],
	"head":           spec[ordering.Head],
	"tail":           spec[ordering.Tail],
	"slice":          spec[ordering.Slice],
	"head_pct":       spec[ordering.HeadShare],
	"tail_pct":       spec[ordering.TailShare],
	"slice_pct":      spec[ordering.SliceShare],

	"agg_by":          spec[parts.By],
	"agg_all_by":      spec[aggregate.AllBy],
	"select_distinct": spec[aggregate.SelectDistinct],
	"head_by":         spec[aggregate.HeadBy],
	"tail_by":         spec[aggregate.TailBy],
	"ungroup":         spec[ungroup.Ungroup],
	"outline":         spec[outline.Outline],

	"blink_to_append_only": spec[stream.ToAppendOnly],
	"ring_table":           spec[stream.Ring],

	"natural_join":           spec[join.Natural],
	"aj":                     spec[join.AsOf],
	"join":                   spec[join.Cross],
	"multi_join":             spec[join.Multi],
	"range_join":             spec[join.Range],
	"where_in":               spec[join.WhereIn],
	"server_state_log":       spec[perfmon.State],
	"row_keys":               spec[derive.RowKeys],
	"cycle_log":              spec[perfmon.Cycles],
	"update_performance_log": spec[perfmon.Updates],
	"ancestors_log":          spec[perfmon.Ancestors],

	"empty_table": spec[source.Empty],
	"time_table":  spec[source.Time],
	"meta_table":  spec[source.Meta],
}

func spec[S any, P interface {
	*S
	ops.Spec
}]() ops.Spec {
	return P(new(S))
}

// Decode returns the operation of that name, with arguments from a JSON object.
func Decode(name string, arguments []byte) (ops.Spec, error) {
	empty, known := specs[name]
	if !known {
		return nil, fault.Input("there is no operation %q", name)
	}
	decoded := empty()
	if err := DecodeArguments(arguments, decoded); err != nil {
		return nil, fault.Input("wrong arguments for %s: %w", name, err)
	}
	return decoded, nil
}
