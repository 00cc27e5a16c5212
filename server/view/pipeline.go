package view

import (
	"fmt"
	"strconv"

	"deephavengo/engine/exec"
	"deephavengo/engine/fault"
	"deephavengo/engine/graph"
	"deephavengo/engine/native"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/join"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/outline"
	"deephavengo/engine/table"
)

// pipeline derives the shown table from the source in stages, and keeps those that a new query leaves as they are.
type pipeline struct {
	graph  *graph.Graph
	source *table.Table
	stages []stage
}

type stage struct {
	// signature spells out the part of the query that the stage depends on.
	signature string
	derive    func(ctx *exec.Context, input *table.Table) (*table.Table, error)
	result    *table.Table
}

// build returns a table that is borrowed until the next call.
func (p *pipeline) build(ctx *exec.Context, q query, c *conditions) (*table.Table, error) {
	wanted := []stage{p.filtering(c), p.sorting(q.Sorts)}
	if isHierarchy(p.source) {
		opening, err := p.opening(q)
		if err != nil {
			return nil, err
		}
		wanted = []stage{p.matching(c), opening, p.sorting(q.Sorts), p.chain("", nil, derive.DropColumns{Columns: []string{depthColumn}}, outlined(nil))}
	}
	result := p.source
	for i, s := range wanted {
		if i == len(p.stages) || p.stages[i].signature != s.signature {
			p.truncate(i)
			var err error
			if s.result, err = s.derive(ctx, result); err != nil {
				return nil, err
			}
			p.stages = append(p.stages, s)
		}
		result = p.stages[i].result
	}
	return result, nil
}

func (p *pipeline) truncate(length int) {
	for _, s := range p.stages[length:] {
		s.result.Release()
	}
	p.stages = p.stages[:length]
}

func (p *pipeline) chain(signature string, variables native.Scope, specs ...ops.Spec) stage {
	return stage{signature: signature, derive: func(ctx *exec.Context, input *table.Table) (*table.Table, error) {
		if len(specs) == 0 {
			input.Retain()
			return input, nil
		}
		return ops.Chain(ctx, ops.Env{Graph: p.graph, Scope: variables}, specs, input)
	}}
}

func (p *pipeline) filtering(c *conditions) stage {
	if len(c.filters) == 0 {
		return p.chain("", nil)
	}
	return p.chain(c.signature(), c.variables, filter.Where{Filters: c.filters})
}

func (p *pipeline) sorting(keys []sortKey) stage {
	if len(keys) == 0 {
		return p.chain("", nil)
	}
	var sort ordering.Sort
	for _, key := range keys {
		sort.By, sort.Descending = append(sort.By, key.Column), append(sort.Descending, key.Descending)
	}
	return p.chain(fmt.Sprint(keys), nil, sort)
}

func outlined(match []bind.Filter) ops.Spec {
	return outline.Outline{IDs: []string{nodeColumn}, Parents: []string{parentColumn}, Depth: depthColumn, Match: match}
}

// matching keeps the nodes that pass the filters, with their ancestors, and counts the children that each has left.
func (p *pipeline) matching(c *conditions) stage {
	matched, env := p.chain("", nil), ops.Env{Graph: p.graph}
	if len(c.filters) > 0 {
		matched = p.chain(c.signature(), c.variables, derive.DropColumns{Columns: []string{depthColumn}}, outlined(c.filters))
	}
	return stage{signature: matched.signature, derive: func(ctx *exec.Context, input *table.Table) (*table.Table, error) {
		nodes, err := matched.derive(ctx, input)
		if err != nil {
			return nil, err
		}
		defer nodes.Release()
		count := aggregate.Aggregation{Kind: "count", Columns: []string{childrenColumn}}
		counts, err := ops.Run(ctx, env, aggregate.By{Aggregations: []aggregate.Aggregation{count}, By: []string{parentColumn}}, nodes)
		if err != nil {
			return nil, err
		}
		defer counts.Release()
		columns := join.Columns{On: []string{nodeColumn + " = " + parentColumn}, Joins: []string{childrenColumn}}
		return ops.Run(ctx, env, join.Natural{Columns: columns}, nodes, counts)
	}}
}

// opening keeps the roots and the children of open nodes. The outline after it drops those under a closed ancestor.
func (p *pipeline) opening(q query) (stage, error) {
	toggled := make([]int64, len(q.Toggled))
	for i, key := range q.Toggled {
		var err error
		if toggled[i], err = strconv.ParseInt(key, 10, 64); err != nil {
			return stage{}, fault.Input("%.40q is not a row key", key)
		}
	}
	isToggled, isDeep := bind.Filter{Text: parentColumn + " in __toggled"}, bind.Filter{Text: depthColumn + " - 1 > __depth"}
	shown := bind.Filter{Any: []bind.Filter{{All: []bind.Filter{isDeep, isToggled}}, {Not: &bind.Filter{Any: []bind.Filter{isDeep, isToggled}}}}}
	variables := native.Scope{"__toggled": native.Var(toggled), "__depth": native.Var(max(q.OpenDepth, 0))}
	return p.chain(fmt.Sprint(q.OpenDepth, toggled), variables, filter.Where{Filters: []bind.Filter{shown}}), nil
}
