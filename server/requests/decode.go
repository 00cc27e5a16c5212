// Package requests turns the requests of Deephaven's table service into the engine's operations.
package requests

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/ops/aggregate"
	"deephavengo/engine/ops/bind"
	"deephavengo/engine/ops/derive"
	"deephavengo/engine/ops/filter"
	"deephavengo/engine/ops/merge"
	"deephavengo/engine/ops/ordering"
	"deephavengo/engine/ops/source"
	"deephavengo/engine/ops/stream"
	"deephavengo/server/wire"
)

// Operation is a decoded request: Specs to chain on the Sources, unless Fetch or Input is set.
type Operation struct {
	Result   *wire.Ticket
	Sources  []*wire.Source
	Specs    []ops.Spec
	Literals Literals
	// Fetch asks for the source itself.
	Fetch bool
	// Input asks for an input table.
	Input *wire.Input

	err error
}

// chosen returns the name and value of the field that is set in a choice of messages. A field that we do not know
// leaves the name empty.
func chosen(choice protoreflect.ProtoMessage) (name string, value any) {
	choice.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		name, value = string(field.Name()), v.Message().Interface()
		return false
	})
	return name, value
}

func (o *Operation) fail(format string, args ...any) {
	if o.err == nil {
		o.err = fault.Input(format, args...)
	}
}

// pick returns the choice that a number in a request stands for.
func pick[T any](o *Operation, what string, number int32, choices ...T) (choice T) {
	if number < 0 || int(number) >= len(choices) {
		o.fail("there is no %s with the number %d", what, number)
		return choice
	}
	return choices[number]
}

// Decode gives the operation's Result even with an error.
func Decode(request *wire.Operation) (Operation, error) {
	var o Operation
	name, message := chosen(request)
	if r, ok := message.(interface{ GetResult() *wire.Ticket }); ok {
		o.Result = r.GetResult()
	}
	switch r := message.(type) {
	case interface{ GetSource() *wire.Source }:
		o.Sources = []*wire.Source{r.GetSource()}
	case interface {
		GetLeft() *wire.Source
		GetRight() *wire.Source
	}:
		o.Sources = []*wire.Source{r.GetLeft(), r.GetRight()}
	}
	if spec := o.decode(name, message); spec != nil {
		o.Specs = append(o.Specs, spec)
	}
	return o, o.err
}

// decode returns the operation's last spec.
func (o *Operation) decode(name string, message any) ops.Spec {
	switch r := message.(type) {
	case *wire.Fetch:
		o.Fetch = true
	case *wire.Input:
		if o.Input = r; r.Source == nil {
			o.Sources = nil
		}
	case *wire.Empty:
		return source.Empty{Size: r.Size}
	case *wire.Clock:
		return o.clock(r)
	case *wire.Plain:
		return map[string]ops.Spec{"flatten": merge.Flatten{}, "snapshot": snapshot{}, "meta_table": source.Meta{}}[name]
	case *wire.Texts:
		return ofTexts(name, r.Texts)
	case *wire.Ends:
		return ofEnds(name, aggregate.Ends{NumRows: int(r.Rows), By: r.By})
	case *wire.Slice:
		return ordering.Slice{Start: int(r.Start), Stop: int(r.Stop)}
	case *wire.Ungroup:
		return o.ungroup(r)
	case *wire.Merge:
		return o.merge(r)
	case *wire.SnapshotWhen:
		o.Sources = append(o.Sources, r.Trigger)
		return stream.SnapshotWhen{Stamps: r.Stamps, Initial: r.Initial, Incremental: r.Incremental, History: r.History}
	case *wire.Sort:
		return o.sort(r.Keys)
	case *wire.Filter:
		return filter.Where{Filters: o.conditions(r.Conditions, 0)}
	case *wire.Aggregate:
		return o.aggregate(r)
	case *wire.AggregateAll:
		return aggregate.AllBy{Aggregation: o.statistic(r.Statistic, nil), By: r.By}
	case *wire.Combo:
		return o.combo(r)
	case *wire.UpdateBy:
		return o.updateBy(r)
	default:
		return o.join(name, message)
	}
	return nil
}

func ofTexts(name string, texts []string) ops.Spec {
	switch name {
	case "drop_columns":
		return derive.DropColumns{Columns: texts}
	case "update":
		return derive.Update{Formulas: texts}
	case "lazy_update":
		return derive.LazyUpdate{Formulas: texts}
	case "view":
		return derive.View{Formulas: texts}
	case "update_view":
		return derive.UpdateView{Formulas: texts}
	case "select":
		return derive.Select{Formulas: texts}
	case "select_distinct":
		return aggregate.SelectDistinct{Formulas: texts}
	}
	return filter.Where{Filters: filtersOf(texts)}
}

func filtersOf(texts []string) []bind.Filter {
	filters := make([]bind.Filter, len(texts))
	for i, text := range texts {
		filters[i].Text = text
	}
	return filters
}

func ofEnds(name string, ends aggregate.Ends) ops.Spec {
	switch name {
	case "head":
		return ordering.Head{Rows: ends.NumRows}
	case "tail":
		return ordering.Tail{Rows: ends.NumRows}
	case "head_by":
		return aggregate.HeadBy(ends)
	}
	return aggregate.TailBy(ends)
}
