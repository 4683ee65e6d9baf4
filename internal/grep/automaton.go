package grep

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A state is the offset of its row in the table of moves, or one of these.
type state int32

const (
	unknown   state = 0  // the move has not been worked out yet
	matched   state = -1 // the line matches
	undecided state = -2 // the line is not ASCII, or the table is full
	lineStart state = row

	row       = 256
	maxStates = 2000 // 2 MB
)

// An automaton is the deterministic form of a program, worked out as the text asks for it.
type automaton struct {
	program *syntax.Prog
	moves   []state
	places  []place // of each state
	known   map[string]state
}

// A place is the instructions that matches under way have come to, and the kind of character before.
type place struct {
	next   []uint32
	before rune
}

func newAutomaton(program *syntax.Prog) *automaton {
	return &automaton{program, make([]state, 2*row), []place{{}, {before: -1}}, map[string]state{}}
}

// find returns an offset in the first line of text that matches, or that may if not sure; or -1.
func (a *automaton) find(text []byte) (at int, sure bool) {
	s, moves := lineStart, a.moves
	for i, b := range text {
		to := moves[int(s)+int(b)]
		if to <= unknown {
			if to = a.move(s, b); to < unknown {
				return i, to == matched
			}
			moves = a.moves
		}
		s = to
	}
	if s != lineStart { // the last line has no end
		if to := a.move(s, '\n'); to < unknown {
			return len(text), to == matched
		}
	}
	return -1, false
}

func (a *automaton) move(from state, b byte) state {
	i := int(from) + int(b)
	if a.moves[i] == unknown {
		to := a.workOut(a.places[from/row], rune(b))
		a.moves[i] = to
	}
	return a.moves[i]
}

func (a *automaton) workOut(from place, r rune) state {
	switch {
	case r >= utf8.RuneSelf:
		return undecided
	case r == '\n':
		r = -1 // each line is a text of its own
	}
	to, context := place{before: ' '}, syntax.EmptyOpContext(from.before, r)
	seen := make([]bool, len(a.program.Inst))
	for todo := append(slices.Clone(from.next), uint32(a.program.Start)); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				to.next = append(to.next, inst.Out)
			}
		}
	}
	if r < 0 {
		return lineStart
	}
	if syntax.IsWordChar(r) {
		to.before = 'w'
	}
	return a.stateOf(to)
}

func (a *automaton) stateOf(p place) state {
	slices.Sort(p.next)
	p.next = slices.Compact(p.next)
	key := []byte{byte(p.before)}
	for _, pc := range p.next {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	s, ok := a.known[string(key)]
	switch {
	case ok:
		return s
	case len(a.places) == maxStates:
		return undecided
	}
	s = state(len(a.moves))
	a.known[string(key)], a.places, a.moves = s, append(a.places, p), append(a.moves, make([]state, row)...)
	return s
}
