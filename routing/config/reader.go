package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"deephavengo/engine/fault"
)

const (
	// MostBytes bounds one document. etcd takes 1.5 MB in a request.
	MostBytes = 1 << 20
	// mostNodes bounds the work that aliases can multiply.
	mostNodes     = 200_000
	deepestMerge  = 32
	mostProblems  = 20
	longestQuoted = 80
)

// position is a line of a document.
type position struct {
	document string
	line     int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.document, p.line) }

type problem struct {
	at   position
	text string
}

// reader turns YAML nodes into values. It notes each problem and goes on with a zero value, so one run reports all.
// Its methods take nil for an absent node.
type reader struct {
	document string
	visited  int
	problems []problem
}

func (r *reader) at(n *yaml.Node) position { return position{r.document, n.Line} }

func (r *reader) failAt(at position, format string, args ...any) {
	if p := (problem{at, fmt.Sprintf(format, args...)}); len(r.problems) < mostProblems && !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) { r.failAt(r.at(n), format, args...) }

func (r *reader) err() error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(r.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(b.at.document, a.at.document), cmp.Compare(a.at.line, b.at.line))
	})
	lines := make([]string, len(r.problems))
	for i, p := range r.problems {
		lines[i] = p.at.String() + ": " + p.text
	}
	return fault.Input("%s", strings.Join(lines, "\n"))
}

// open starts on a document and returns its root, or nil.
func (r *reader) open(document, text string) *yaml.Node {
	r.document = document
	if len(text) > MostBytes {
		r.failAt(position{document, 1}, "the document is longer than %d bytes", MostBytes)
		return nil
	}
	var root, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&root)
	if errors.Is(err, io.EOF) {
		r.failAt(position{document, 1}, "the document is empty")
		return nil
	}
	if err == nil {
		if err = decoder.Decode(&second); errors.Is(err, io.EOF) {
			return root.Content[0]
		} else if err == nil {
			r.fail(&second, "a second YAML document starts here")
			return nil
		}
	}
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	r.failAt(position{document, max(line, 1)}, "%s", parts[2])
	return nil
}

// resolve follows an alias, and gives nil for null and for a node that is not of that kind.
func (r *reader) resolve(n *yaml.Node, kind yaml.Kind, expected string) *yaml.Node {
	if n == nil {
		return nil
	}
	if r.visited++; r.visited > mostNodes {
		if r.visited == mostNodes+1 {
			r.fail(n, "with its aliases expanded, the configuration has more than %d values", mostNodes)
		}
		return nil
	}
	written := n
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.ShortTag() == "!!null" {
		return nil
	}
	if n.Kind != kind {
		r.fail(written, "expected %s", expected)
		return nil
	}
	return n
}

type entry struct {
	name       string
	key, value *yaml.Node
}

// entries lists a mapping. Its own keys win over those that `<<` merges in, and earlier merges over later ones.
func (r *reader) entries(n *yaml.Node) []entry { return r.merged(n, 0) }

func (r *reader) merged(n *yaml.Node, depth int) (all []entry) {
	if n = r.resolve(n, yaml.MappingNode, "keys with values"); n == nil {
		return nil
	}
	if depth > deepestMerge {
		r.fail(n, "merges nest more than %d deep, or one includes itself", deepestMerge)
		return nil
	}
	var merges []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		switch name := r.text(key); {
		case r.visited > mostNodes:
			return nil
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merges = append(merges, r.list(value)...)
		case key.ShortTag() == "!!merge":
			merges = append(merges, value)
		case seen[name]:
			r.fail(key, "the key %.*q appears twice", longestQuoted, name)
		default:
			seen[name], all = true, append(all, entry{name, key, value})
		}
	}
	for _, merge := range merges {
		for _, e := range r.merged(merge, depth+1) {
			if !seen[e.name] {
				seen[e.name], all = true, append(all, e)
			}
		}
	}
	return all
}

// fields reads a mapping that may have only the known keys.
func (r *reader) fields(n *yaml.Node, known ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, e := range r.entries(n) {
		if slices.Contains(known, e.name) {
			values[e.name] = e.value
		} else if len(r.problems) < mostProblems {
			hint := cmp.Or(fault.DidYouMean(e.name, known), " The keys here are "+strings.Join(known, ", ")+".")
			r.fail(e.key, "unknown key %.*q.%s", longestQuoted, e.name, hint)
		}
	}
	return values
}

func (r *reader) list(n *yaml.Node) []*yaml.Node {
	if n = r.resolve(n, yaml.SequenceNode, "a list"); n == nil {
		return nil
	}
	r.visited = max(r.visited, min(r.visited+len(n.Content), mostNodes))
	return n.Content
}

func (r *reader) text(n *yaml.Node) string {
	if n = r.resolve(n, yaml.ScalarNode, "a single value"); n == nil {
		return ""
	}
	return n.Value
}

// name reads a name that is optional, but not empty where its key is written.
func (r *reader) name(n *yaml.Node, kind string) string {
	text := r.text(n)
	if n != nil {
		if err := CheckName(kind, text); err != nil {
			r.fail(n, "%v", err)
		}
	}
	return text
}

// need reports the keys that the mapping n lacks.
func (r *reader) need(n *yaml.Node, values map[string]*yaml.Node, keys ...string) {
	for _, key := range keys {
		if values[key] == nil || values[key].ShortTag() == "!!null" {
			r.fail(n, "%s is missing", key)
		}
	}
}

func (r *reader) flag(n *yaml.Node) bool {
	text := strings.ToLower(r.text(n))
	if n != nil && text != "true" && text != "false" {
		r.fail(n, "expected true or false")
	}
	return text == "true"
}

func (r *reader) port(n *yaml.Node) int {
	port, err := strconv.ParseUint(r.text(n), 10, 16)
	if n != nil && (err != nil || port == 0) {
		r.fail(n, "expected a port, from 1 to 65535")
	}
	return int(port)
}
