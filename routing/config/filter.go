package config

import (
	"context"
	"errors"
	"slices"
	"sync"

	"deephavengo/engine/dtype"
	"deephavengo/engine/exec"
	"deephavengo/engine/formula"
	"deephavengo/engine/formula/expr"
	"deephavengo/engine/vec"
)

// filters passes what any one of them passes, or everything if it is empty.
type filters []*filter

// filter passes what all of its parts pass. An absent part is zero.
type filter struct {
	set, namespace, table string
	online                *bool
	ofTable, ofLocation   *condition
	at                    position
}

func (k TableKey) set() string {
	if k.System {
		return "System"
	}
	return "User"
}

// mayPass ignores the location's partitions.
func (f *filter) mayPass(l Location) bool {
	return (f.set == "" || f.set == l.set()) && (f.namespace == "" || f.namespace == l.Namespace) &&
		(f.table == "" || f.table == l.Table) && (f.online == nil || *f.online == l.Online) &&
		f.ofTable.holds(Location{TableKey: l.TableKey, Online: l.Online})
}

func (f *filter) passes(l Location) bool { return f.mayPass(l) && f.ofLocation.holds(l) }

func (all filters) mayPass(l Location) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(f *filter) bool { return f.mayPass(l) })
}

func (all filters) pass(l Location) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(f *filter) bool { return f.passes(l) })
}

// variables are the names that a formula may use.
type variables []string

var (
	tableVariables    = variables{"Namespace", "TableName", "NamespaceSet", "Online", "Offline"}
	locationVariables = variables{"Namespace", "TableName", "NamespaceSet", "Online", "Offline", "InternalPartition", "ColumnPartition"}
)

func (v variables) ColumnNames() []string { return v }

func (v variables) ColumnType(name string) *dtype.Type {
	switch {
	case !slices.Contains(v, name):
		return nil
	case name == "Online" || name == "Offline":
		return dtype.Bool
	}
	return dtype.String
}

// mostRemembered bounds a condition's memory of its answers.
const mostRemembered = 4096

// condition is a formula about one location. Where the formula fails, as parseInt may, it does not hold.
type condition struct {
	text     string
	programs []*formula.Program
	lock     sync.Mutex
	answers  map[Location]bool
}

func compile(text string, names variables) (*condition, error) {
	programs, err := formula.CompileFilter(text, formula.Env{Columns: names})
	if err != nil {
		return nil, err
	}
	for _, p := range programs {
		if !p.Pure || readsClock(text) {
			return nil, errors.New("the formula must give the same answer in every process and at every time")
		}
		if slices.ContainsFunc(p.Inputs, func(in formula.Input) bool { return in.Kind != formula.Column || in.Offset != 0 }) {
			return nil, errors.New("the formula is about one location, and has no rows to count or index")
		}
	}
	return &condition{text: text, programs: programs, answers: map[Location]bool{}}, nil
}

func (c *condition) holds(l Location) bool {
	if c == nil {
		return true
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	answer, known := c.answers[l]
	if !known {
		if len(c.answers) == mostRemembered {
			clear(c.answers)
		}
		answer = c.evaluate(l)
		c.answers[l] = answer
	}
	return answer
}

func (c *condition) evaluate(l Location) bool {
	s := vec.NewScratch(exec.From(context.Background()))
	defer s.Close()
	for _, p := range c.programs {
		if mask := p.Filter(s, row{l, p.Inputs}, nil); s.Err() != nil || mask[0]&1 == 0 {
			return false
		}
	}
	return true
}

// row shows a location to a formula.
type row struct {
	Location
	inputs []formula.Input
}

func (row) Len() int { return 1 }

func (r row) Input(_ *vec.Scratch, index int) vec.Vector {
	name := r.inputs[index].Name
	if name == "Online" || name == "Offline" {
		var truth int8
		if r.Online == (name == "Online") {
			truth = 1
		}
		return expr.Scalar(dtype.Bool, truth)
	}
	return expr.Scalar(dtype.String, map[string]string{
		"Namespace": r.Namespace, "TableName": r.Table, "NamespaceSet": r.set(),
		"InternalPartition": r.Internal, "ColumnPartition": r.Partition,
	}[name])
}
