package excerpt

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	maxHeld   = 256  // lines held in each of a search's lists
	fade      = 0.85 // how much of a line's weight reaches the next line
	threshold = 2.5  // the least worth that makes a line part of a cause
)

// Cause returns, in log order, the few lines that say why the job failed, or the log's last lines when
// nothing looks like a failure. It reads the log once, in constant memory.
//
// The lines lose their indentation and hold at most budget bytes in all. Numbered, they take about
// one token for every three bytes of budget, however dense their text.
func Cause(r io.Reader, budget int) ([]Line, error) {
	var s search
	var last []Line
	for line, err := range Lines(r) {
		if err != nil {
			return nil, err
		}
		line.Text = strings.TrimSpace(line.Text)
		if !strings.ContainsFunc(line.Text, isWordy) {
			continue
		}
		s.read(line)
		if last = append(last, line); len(last) == 2*maxHeld {
			last = slices.Delete(last, 0, maxHeld)
		}
	}
	lines, sure := s.ranking()
	if !sure {
		hints := lines[:min(len(lines), 3)]
		slices.Reverse(last)
		lines = slices.Concat(hints, slices.DeleteFunc(last, func(l Line) bool { return slices.Contains(hints, l) }))
	}
	return fit(lines, budget), nil
}

// A clue is a line that may be part of the cause.
type clue struct {
	Line
	sign    sign
	shape   uint16
	test    string  // the test that printed it, where the log tells
	earlier int     // how many failures came before it
	near    float64 // the weight lent by its neighbours
	excused bool    // the run went on after it as if nothing had happened
	vouched bool    // it stands by a failure's verdict or a compiler's diagnosis
}

// A search weighs a log's lines as they go by.
type search struct {
	open     []clue // the latest lines, which later ones may still raise or excuse
	best     []clue
	fence    int     // the number of the last line that began or ended a test
	test     string  // the test that is running
	glow     float64 // the weight that earlier lines lend to the next one
	vouching float64 // the part of that weight which comes from a failure
	failures int
	seen     [1 << 16]uint8 // how often each shape came
}

func (s *search) read(line Line) {
	c := clue{Line: line, sign: signOf(line.Text), shape: shapeOf(line.Text), test: s.test, earlier: s.failures, near: s.glow}
	if c.sign == diagnosis && s.test != "" { // a test's logger names places too
		c.sign = alarm
	} else if strings.HasPrefix(line.Text, "--> ") && s.glow >= alarm.weight()*fade { // the place of the error above
		c.sign = diagnosis
	}
	switch c.sign {
	case started, passed:
		s.moveOn(c)
		return
	case warning:
		s.glow, s.vouching = s.glow/2, s.vouching/2
		return
	case foreign:
		return
	case failed, diagnosis:
		s.recall(c)
		s.test, s.vouching = "", c.sign.weight()
		if s.seen[c.shape] == 0 {
			s.failures++
		}
	}
	if c.vouched = s.vouching > 1; c.vouched {
		s.vouching = max(s.vouching, c.sign.weight())
	}
	s.seen[c.shape] = min(s.seen[c.shape], 254) + 1
	if c.sign >= alarm {
		s.lendBack(c.sign)
		s.glow = max(s.glow, c.sign.weight())
	}
	if c.sign == failed {
		s.fence = c.Number
	}
	s.glow, s.vouching = s.glow*fade, s.vouching*fade
	if s.open = append(s.open, c); len(s.open) == maxHeld {
		s.settle(maxHeld / 4)
	}
}

// moveOn excuses what a test printed, however it sounds, once it has passed or the next has begun.
func (s *search) moveOn(c clue) {
	for i := len(s.open) - 1; i >= 0 && s.open[i].Number > s.fence; i-- {
		s.open[i].excused = c.sign == passed || s.test != ""
	}
	s.fence, s.test, s.glow, s.vouching = c.Number, "", 0, 0
	if c.sign == started {
		s.test = c.Text[strings.LastIndexByte(c.Text, ' ')+1:]
	}
}

// recall raises what the test named in a verdict printed, though other tests have run since.
func (s *search) recall(verdict clue) {
	words := strings.Fields(verdict.Text)
	for i := range s.open {
		if c := &s.open[i]; c.test != "" && slices.Contains(words, c.test) {
			c.near, c.vouched = max(c.near, alarm.weight()), true
		}
	}
}

// lendBack raises the lines before a sign. A verdict reaches far, as it may follow all that its test printed.
func (s *search) lendBack(from sign) {
	lent, step := from.weight(), 0.5
	if from == failed {
		step = fade
	}
	for i := len(s.open) - 1; i >= 0 && s.open[i].Number > s.fence && lent > 1; i-- {
		lent *= step
		s.open[i].near = max(s.open[i].near, lent)
		s.open[i].vouched = s.open[i].vouched || from >= diagnosis
	}
}

// settle closes the n oldest open lines and keeps those among the best so far.
func (s *search) settle(n int) {
	for _, c := range s.open[:n] {
		if s.worth(c) >= threshold {
			s.best = append(s.best, c)
		}
	}
	s.open = slices.Delete(s.open, 0, n)
	if len(s.best) > 2*maxHeld {
		s.prune()
	}
}

// prune orders the clues from the best down and drops repeats and the weakest.
func (s *search) prune() {
	slices.SortFunc(s.best, func(a, b clue) int {
		return cmp.Or(cmp.Compare(s.worth(b), s.worth(a)), a.Number-b.Number)
	})
	texts, shapes := map[string]bool{}, map[uint16]int{}
	s.best = slices.DeleteFunc(s.best, func(c clue) bool {
		if texts[c.Text] {
			return true
		}
		texts[c.Text] = true
		shapes[c.shape]++
		return shapes[c.shape] > 3
	})
	s.best = s.best[:min(len(s.best), maxHeld)]
}

func (s *search) worth(c clue) float64 {
	worth := c.sign.weight() + c.near
	worth *= 0.5 + 0.5/(1+float64(c.earlier)/8) // the first failure in full is worth more than the names of all
	if c.vouched {
		return worth * 2
	}
	if c.excused {
		worth *= 0.3
	}
	return worth / (1 + float64(s.seen[c.shape]-1)/4) // what a log says again and again is its background
}

// ranking ends the search and returns the lines that can stand beside the best one, from the best down.
// It is sure of them when one is at least an error that nothing excuses.
func (s *search) ranking() (lines []Line, sure bool) {
	s.settle(len(s.open))
	s.prune()
	for _, c := range s.best {
		if s.worth(c) >= max(threshold, s.worth(s.best[0])/6) {
			lines = append(lines, c.Line)
		}
	}
	return lines, len(lines) > 0 && s.worth(s.best[0]) >= alarm.weight()
}

// shapeOf hashes a line without its numbers and spaces, so that lines which differ only in those are alike.
func shapeOf(text string) uint16 {
	hash := uint32(2166136261) // FNV-1a
	for _, b := range []byte(text) {
		if b != ' ' && (b < '0' || b > '9') {
			hash = (hash ^ uint32(b)) * 16777619
		}
	}
	return uint16(hash ^ hash>>16)
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
