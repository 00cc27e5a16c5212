package table

import (
	"fmt"
	"strings"
)

// deepestPlan bounds the history that a table keeps, so that `t = t.update(...)` in a loop holds constant memory.
const deepestPlan = 64

// Plan says how a table was made. It holds no data, so it outlives the tables that it describes.
type Plan struct {
	// Label is the operation with its arguments, such as `where(X > 3)`.
	Label string
	// Notes are details, a line each, such as the order of filters.
	Notes []string
	Live  bool

	parents []*Plan
	depth   int
}

// Describe returns the plan of an operation with those arguments.
func Describe(operation string, arguments ...string) *Plan {
	return &Plan{Label: operation + "(" + strings.Join(arguments, ", ") + ")"}
}

func (p *Plan) after(parents []*Table) *Plan {
	for _, parent := range parents {
		plan := parent.Plan
		if plan.depth >= deepestPlan {
			plan = &Plan{Label: plan.Label + ", after earlier steps", Live: plan.Live}
		}
		p.parents, p.depth = append(p.parents, plan), max(p.depth, plan.depth+1)
	}
	return p
}

// String prints the steps, the last one first, each above its inputs.
func (p *Plan) String() string {
	var text strings.Builder
	p.write(&text, "", map[*Plan]bool{})
	return text.String()
}

func (p *Plan) write(text *strings.Builder, indent string, shown map[*Plan]bool) {
	state := "static"
	if p.Live {
		state = "live"
	}
	if shown[p] {
		state = "as above"
	}
	fmt.Fprintf(text, "%s%s [%s]\n", indent, p.Label, state)
	if shown[p] {
		return
	}
	shown[p] = true
	for _, note := range p.Notes {
		fmt.Fprintf(text, "%s  - %s\n", indent, note)
	}
	for _, parent := range p.parents {
		parent.write(text, indent+"  ", shown)
	}
}
