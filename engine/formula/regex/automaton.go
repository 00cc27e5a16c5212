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

func (t *tester) testEach(results []bool, texts []string) {
	settle := func(row int, verdict uint8) {
		if results[row] = verdict == accepted; verdict == undecided {
			results[row] = t.MatchString(texts[row])
		}
	}
	row := 0
	for a := t.automaton.Load(); a != nil && row+4 <= len(texts); row += 4 {
		states, read := a.startFour((*[4]string)(texts[row:]))
		for i, state := range states {
			settle(row+i, a.finish(state, texts[row+i][read:]))
		}
	}
	for ; row < len(texts); row++ {
		settle(row, t.decide(texts[row]))
	}
}

// automaton decides whether a pattern matches ASCII text with one table lookup a byte, where Go's engine takes thirty
// times as long. It leaves other text undecided.
type automaton struct {
	// next has the state after each state and byte. The states before the initial one are final, and lead to themselves.
	next [][256]uint8
	// atEnd has the final state that each reaches when the text ends.
	atEnd []uint8
}

const (
	rejected = iota
	accepted
	undecided
	initial    = 4 // a power of two, so that one test tells whether several states are all final
	mostStates = 256
	// mostInstructions bounds the work of building an automaton.
	mostInstructions = 500
)

func (a *automaton) decide(text string) uint8 { return a.finish(initial, text) }

func (a *automaton) finish(state uint8, text string) uint8 {
	next := a.next
	for i := 0; i < len(text) && state >= initial; i++ {
		state = next[state][text[i]]
	}
	return a.atEnd[state]
}

// startFour reads four texts side by side, as far as the shortest goes, since each step waits for the one before.
func (a *automaton) startFour(texts *[4]string) (states [4]uint8, read int) {
	n, next := min(len(texts[0]), len(texts[1]), len(texts[2]), len(texts[3])), a.next
	w, x, y, z := texts[0][:n], texts[1][:n], texts[2][:n], texts[3][:n]
	p, q, r, s := uint8(initial), uint8(initial), uint8(initial), uint8(initial)
	for i := 0; i < len(w) && p|q|r|s >= initial; i++ {
		p, q, r, s = next[p][w[i]], next[q][x[i]], next[r][y[i]], next[s][z[i]]
	}
	return [4]uint8{p, q, r, s}, n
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
	a := new(automaton)
	for final := range uint8(initial) {
		a.next, a.atEnd = append(a.next, [256]uint8(slices.Repeat([]uint8{final}, 256))), append(a.atEnd, final)
	}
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
