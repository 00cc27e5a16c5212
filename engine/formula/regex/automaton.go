package regex

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync/atomic"
	"unicode/utf8"
)

// tester is a regular expression that gets an automaton once it has been used enough to repay one.
type tester struct {
	*regexp.Regexp
	uses      atomic.Int64
	automaton atomic.Pointer[automaton]
}

const usesBeforeAutomaton = 500

func (t *tester) decide(text string) uint8 {
	if a := t.automaton.Load(); a != nil {
		return a.decide(text)
	}
	if t.uses.Load() < usesBeforeAutomaton && t.uses.Add(1) == usesBeforeAutomaton {
		t.automaton.Store(newAutomaton(t.String()))
	}
	return undecided
}

func (t *tester) test(text string) bool {
	verdict := t.decide(text)
	return verdict == accepted || verdict == undecided && t.MatchString(text)
}

// automaton decides whether a pattern matches ASCII text with one table lookup a byte, where Go's engine takes thirty
// times as long. It leaves other text undecided.
type automaton struct {
	// next has the state after each state and byte. The states before the initial one are final.
	next [][256]uint8
	// atEnd has the final state that each reaches when the text ends.
	atEnd []uint8
}

const (
	rejected = iota
	accepted
	undecided
	initial
	mostStates = 256
	// mostInstructions bounds the work of building an automaton.
	mostInstructions = 500
)

func (a *automaton) decide(text string) uint8 {
	state, next := uint8(initial), a.next
	for i := 0; i < len(text) && state >= initial; i++ {
		state = next[state][text[i]]
	}
	return a.atEnd[state]
}

// newAutomaton returns nil for a pattern that needs too many states, or looks at lines or word boundaries.
func newAutomaton(pattern string) *automaton {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > mostInstructions || slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	}) {
		return nil
	}
	a := &automaton{next: make([][256]uint8, initial), atEnd: []uint8{rejected, accepted, undecided}}
	anchored := program.StartCond()&syntax.EmptyBeginText != 0
	// A state is the instructions that its threads are about to run.
	states, known := [][]uint32{initial: {uint32(program.Start)}}, map[string]uint8{"": rejected}
	for state, context := initial, syntax.EmptyBeginText; state < len(states); state, context = state+1, 0 {
		readers, matched := follow(program, states[state], context)
		_, matchedAtEnd := follow(program, states[state], context|syntax.EmptyEndText)
		var row [256]uint8
		for b := range row {
			if row[b] = accepted; matched {
				continue
			} else if row[b] = undecided; b >= utf8.RuneSelf {
				continue
			}
			after := step(program, readers, rune(b))
			if !anchored { // a match may start at the next byte too
				after = append(after, uint32(program.Start))
			}
			name, _ := binary.Append(nil, binary.LittleEndian, after)
			if _, isKnown := known[string(name)]; !isKnown {
				if len(states) == mostStates {
					return nil
				}
				known[string(name)], states = uint8(len(states)), append(states, after)
			}
			row[b] = known[string(name)]
		}
		if a.next, a.atEnd = append(a.next, row), append(a.atEnd, rejected); matchedAtEnd {
			a.atEnd[state] = accepted
		}
	}
	return a
}

// follow runs threads until each reads a character, and reports whether one has matched.
func follow(program *syntax.Prog, threads []uint32, context syntax.EmptyOp) (readers []uint32, matched bool) {
	visited, stack := make([]bool, len(program.Inst)), slices.Clone(threads)
	for len(stack) > 0 {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; visited[at] {
			continue
		}
		visited[at] = true
		switch inst := &program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				stack = append(stack, inst.Out)
			}
		case syntax.InstFail:
		default:
			readers = append(readers, at)
		}
	}
	return readers, matched
}

func step(program *syntax.Prog, readers []uint32, r rune) (threads []uint32) {
	for _, at := range readers {
		if inst := &program.Inst[at]; inst.MatchRune(r) {
			threads = append(threads, inst.Out)
		}
	}
	slices.Sort(threads)
	return slices.Compact(threads)
}
