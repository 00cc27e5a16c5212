package server

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"deephavengo/engine/fault"
	"deephavengo/engine/ops"
	"deephavengo/engine/table"
	"deephavengo/server/requests"
	"deephavengo/server/wire"
)

// operationFields has, for each method of the table service, the field that its request is in a batch.
var operationFields = map[string]protoreflect.Name{
	"EmptyTable": "empty_table", "TimeTable": "time_table", "DropColumns": "drop_columns", "Update": "update",
	"LazyUpdate": "lazy_update", "View": "view", "UpdateView": "update_view", "Select": "select",
	"SelectDistinct": "select_distinct", "Filter": "filter", "UnstructuredFilter": "where", "Sort": "sort", "Head": "head",
	"Tail": "tail", "HeadBy": "head_by", "TailBy": "tail_by", "Ungroup": "ungroup", "MergeTables": "merge",
	"ComboAggregate": "combo_aggregate", "Flatten": "flatten", "CrossJoinTables": "cross_join",
	"NaturalJoinTables": "natural_join", "ExactJoinTables": "exact_join", "LeftJoinTables": "left_join",
	"AsOfJoinTables": "as_of_join", "FetchTable": "fetch_table", "ApplyPreviewColumns": "preview",
	"CreateInputTable": "input_table", "UpdateBy": "update_by", "WhereIn": "where_in", "AggregateAll": "aggregate_all",
	"Aggregate": "aggregate", "Snapshot": "snapshot", "SnapshotWhen": "snapshot_when", "MetaTable": "meta_table",
	"RangeJoinTables": "range_join", "AjTables": "aj", "RajTables": "raj", "MultiJoinTables": "multi_join", "Slice": "slice",
}

// job is one operation of a call.
type job struct {
	requests.Operation
	settle           func(Entry, error) error
	entry            Entry
	err              error
	started, settled bool
}

// jobs runs the operations of one call, each after those that it reads.
type jobs struct {
	*Call
	all []*job
	// byTicket finds the job that makes an export, which other jobs must not wait for.
	byTicket map[string]*job
}

// plan reserves all results at once, so that other calls wait for them. Close the result when done.
func (c *Call) plan(operations []*wire.Operation) *jobs {
	js := &jobs{Call: c, byTicket: map[string]*job{}}
	for _, operation := range operations {
		j := &job{}
		j.Operation, j.err = requests.Decode(operation)
		settle, err := c.reserve(j.Result.GetName())
		if _, exported := exportID(j.Result.GetName()); err != nil {
			j.err, settle = err, func(_ Entry, err error) error { return err }
		} else if exported {
			js.byTicket[string(j.Result.Name)] = j
		}
		j.settle, js.all = settle, append(js.all, j)
	}
	return js
}

func (js *jobs) close() {
	for _, j := range js.all {
		if j.entry.release(); !j.settled {
			_ = j.settle(Entry{}, fault.Input("its call was cut short"))
		}
	}
}

// run returns an entry that the job holds.
func (js *jobs) run(j *job) (Entry, error) {
	if j.started && !j.settled {
		return Entry{}, fault.Input("an operation depends on its own result")
	}
	if !j.started {
		if j.started = true; j.err == nil {
			j.entry, j.err = js.compute(j.Operation)
		}
		j.settled, j.err = true, j.settle(j.entry.retained(), j.err)
	}
	return j.entry, j.err
}

func (js *jobs) source(source *wire.Source) (Entry, error) {
	j := js.byTicket[string(source.GetTicket().GetName())]
	if source != nil && source.Offset != nil {
		if at := int(*source.Offset); at < 0 || at >= len(js.all) {
			return Entry{}, fault.Input("the batch has no operation %d", at)
		}
		j = js.all[*source.Offset]
	}
	if j == nil {
		return js.open(source.GetTicket().GetName())
	}
	entry, err := js.run(j)
	if err != nil {
		return Entry{}, err
	}
	return entry.retained(), nil
}

func (js *jobs) compute(operation requests.Operation) (result Entry, err error) {
	inputs := make([]*table.Table, len(operation.Sources))
	for i, source := range operation.Sources {
		entry, err := js.source(source)
		if err != nil || operation.Fetch {
			return entry, err
		}
		defer entry.release()
		inputs[i] = entry.Table
	}
	if operation.Input != nil {
		return js.newInput(operation.Input, inputs)
	}
	scope := requests.Scope{Literals: operation.Literals, Trusted: js.server.config.Console != nil}
	if published := js.server.config.Scope; published != nil {
		var done func()
		scope.Published, done = published()
		defer done()
	}
	result.Table, err = ops.Chain(js.Ctx, ops.Env{Graph: js.server.graph, Scope: scope}, operation.Specs, inputs...)
	return result, err
}

func (js *jobs) answer(at int) (*wire.Created, error) {
	j := js.all[at]
	name := &wire.Source{Ticket: j.Result}
	if len(j.Result.GetName()) == 0 {
		name = &wire.Source{Offset: new(int32(at))}
	}
	entry, err := js.run(j)
	if err != nil {
		return &wire.Created{Result: name}, err
	}
	return js.describe(name, entry)
}

func (c *Call) describe(name *wire.Source, entry Entry) (*wire.Created, error) {
	leave, err := table.Enter(c.Ctx, entry.Table)
	if err != nil {
		return &wire.Created{Result: name}, err
	}
	size := entry.Table.Size()
	leave()
	return &wire.Created{Result: name, Success: true, Schema: entry.schema(false), Static: !entry.Table.Live(), Size: int64(size)}, nil
}

func (c *Call) describeTicket(ticket *wire.Ticket) (*wire.Created, error) {
	entry, err := c.open(ticket.Name)
	if err != nil {
		return nil, err
	}
	defer entry.release()
	return c.describe(&wire.Source{Ticket: ticket}, entry)
}

// operation serves a single request as a batch of one.
func (c *Call) operation(field protoreflect.Name) error {
	operation := &wire.Operation{}
	holder := operation.ProtoReflect()
	if err := c.receive(holder.Mutable(holder.Descriptor().Fields().ByName(field)).Message().Interface()); err != nil {
		return err
	}
	js := c.plan([]*wire.Operation{operation})
	defer js.close()
	created, err := js.answer(0)
	if err != nil {
		return err
	}
	return c.SendMsg(created)
}

// batch answers every operation, and then ends with the first failure.
func (c *Call) batch() (failure error) {
	var request wire.Batch
	if err := c.receive(&request); err != nil {
		return err
	}
	if most := c.server.config.Limits.Exports; len(request.Operations) > most {
		return fault.Input("a batch has at most %d operations", most)
	}
	js := c.plan(request.Operations)
	defer js.close()
	for at := range js.all {
		created, err := js.answer(at)
		if err != nil {
			if created.Error = messageOf(err); failure == nil {
				failure = err
			}
		}
		if err := c.SendMsg(created); err != nil {
			return err
		}
	}
	return failure
}
