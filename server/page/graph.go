package page

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"deephavengo/engine/exec"
	"deephavengo/engine/graph"
	"deephavengo/engine/mem"
	"deephavengo/engine/table"
)

const (
	mostNodes      = 400
	mostLabelBytes = 500
)

// node is a table of the query graph. Its counts are totals, which the browser turns into rates.
type node struct {
	ID      int64    `json:"id"`
	Label   string   `json:"label"`
	Names   []string `json:"names,omitempty"`
	Parents []int64  `json:"parents,omitempty"`
	Static  bool     `json:"static,omitempty"`
	Rows    int      `json:"rows"`
	Changes int64    `json:"changes"`
	Nanos   int64    `json:"nanos"`
	Bytes   int64    `json:"bytes"`
	Error   string   `json:"error,omitempty"`
}

// describeGraph reports what is published and the live tables behind it, the nearest first. Others are the owner's secret.
func (p *Page) describeGraph(ctx *exec.Context) ([]byte, error) {
	c, g := p.catalog(), p.server.Graph()
	defer c.release()
	leave, err := g.Enter(ctx)
	if err != nil {
		return nil, err
	}
	nodes, more := nodesBehind(c.items)
	report := map[string]any{"nodes": nodes, "more": more, "cycles": g.Cycles(), "bytes": mem.InUse()}
	leave()
	return json.Marshal(report)
}

func nodesBehind(items map[string]Item) (nodes []node, more bool) {
	var queue []*graph.Node
	names, nodes := map[*graph.Node][]string{}, []node{}
	for _, name := range slices.Sorted(maps.Keys(items)) {
		for _, t := range items[name].tables() {
			if n := t.Node(); n != nil && !slices.Contains(names[n], name) {
				queue, names[n] = append(queue, n), append(names[n], name)
			} else if n == nil && items[name].Table != nil && len(nodes) < mostNodes/2 {
				nodes = append(nodes, node{ID: -int64(len(nodes) + 1), Label: short(t.Plan.Label), Names: []string{name}, Static: true, Rows: t.Size()})
			}
		}
	}
	for seen := map[*graph.Node]bool{}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		if seen[n] = true; len(nodes) == mostNodes {
			return nodes, true
		}
		stats, usage := n.Stats(), table.UsageOf(n)
		described := node{ID: n.ID, Label: short(n.Label), Names: names[n], Rows: usage.Size, Changes: stats.Rows, Nanos: int64(stats.Time), Bytes: usage.Bytes}
		if err := n.Err(); err != nil {
			described.Error = short(err.Error())
		}
		for _, parent := range n.Parents()[:min(len(n.Parents()), mostNodes)] {
			described.Parents, queue = append(described.Parents, parent.ID), append(queue, parent)
		}
		nodes = append(nodes, described)
	}
	return nodes, false
}

func short(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), mostLabelBytes)], "")
}
