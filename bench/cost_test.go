package main

import (
	"errors"
	"slices"
	"testing"
)

func spent(r role, calls, tokens int) cost {
	return cost{role: r, calls: calls, received: tokens, millis: float64(tokens)}
}

func TestJobsAreJudgedAgainstTheCheaperPeerThatDidThem(t *testing.T) {
	for name, c := range map[string]struct {
		row  costs
		want []bool // calls, if they are judged, and tokens
	}{
		"half of each":        {costs{spent(roleStdio, 3, 50), spent(rolePeer, 6, 900), spent(rolePeer, 9, 100)}, []bool{true, true}},
		"over half of each":   {costs{spent(roleStdio, 3, 51), spent(rolePeer, 5, 900), spent(rolePeer, 9, 100)}, []bool{false, false}},
		"four calls or fewer": {costs{spent(roleStdio, 3, 50), spent(rolePeer, 4, 100), spent(rolePeer, 0, 0)}, []bool{true}},
		"ours failed":         {costs{{failed: true}, spent(rolePeer, 9, 100)}, []bool{false, false}},
		"no peer":             {costs{spent(roleStdio, 3, 50)}, nil},
	} {
		if got := met(c.row.judgeJob("")); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTotalsNeverGainFromAJobThatWasNotDone(t *testing.T) {
	done := costs{spent(roleStdio, 8, 10), spent(rolePeer, 9, 100)}
	for name, c := range map[string]struct {
		other costs
		want  []bool // calls, tokens, time
	}{
		"by both":         {done, []bool{true, true, true}},
		"not by the peer": {costs{spent(roleStdio, 9, 10), spent(rolePeer, 0, 0)}, []bool{false, false, true}},
		"not by ours":     {costs{{failed: true}, done[1]}, []bool{false, false, false}},
	} {
		if got := met(sum([]costs{done, c.other}).judgeTotal("")); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAnAttemptStopsAtItsFirstFault(t *testing.T) {
	a := &attempt{send: func(call) (string, error) { return "no number", nil }}
	a.number(a.ask(call{tool: "first"}), `(\d+)`)
	fault := a.err
	a.ask(call{tool: "second"})
	a.confirm("outcome", "a", "b")
	if fault == nil || !errors.Is(a.err, fault) || len(a.sent) != 1 {
		t.Errorf("sent %q; first %v, then %v", a.sent, fault, a.err)
	}
}

func met(verdicts []verdict) (all []bool) {
	for _, v := range verdicts {
		all = append(all, v.met)
	}
	return all
}
