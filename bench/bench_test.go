package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOnlyAnAnswerWithEveryFactCounts(t *testing.T) {
	const file = "package a\n\t\"b\""
	for _, c := range []struct {
		name  string
		got   answer
		right bool
	}{
		{"text", answer{"a.go\n" + file}, true},
		{"escaped in JSON", answer{`{"Result":"package a\n\t\"b\""}`}, true},
		{"base64 in the second reply", answer{"[]", `{"encoding":"base64","content":"cGFja2FnZSBhCgkiYiI="}`}, true},
		{"cut short", answer{"package a\n"}, false},
		{"empty", nil, false},
	} {
		if err := c.got.holds([]string{"package", file}); (err == nil) != c.right {
			t.Errorf("%s: holds gave %v", c.name, err)
		}
	}
}

// scripted takes the given milliseconds in turn, and then fails.
func scripted(r role, ms ...int) *timing {
	return &timing{role: r, trial: func(context.Context) (time.Duration, error) {
		if len(ms) == 0 {
			return 0, errors.New("wrong answer")
		}
		took := time.Duration(ms[0]) * time.Millisecond
		ms = ms[1:]
		return took, nil
	}}
}

func TestFiguresLeaveOutTheWarmUp(t *testing.T) {
	side := scripted(roleStdio, 900, 40, 10, 30, 20)
	timings{side}.interleave(t.Context(), 4)
	if got, want := side.inMillis(), "25.0 (17.5–32.5)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTargetsAreJudgedAgainstTheBetterPeerThatAnswered(t *testing.T) {
	all := timings{
		scripted(roleStdio, 10, 10), scripted(roleHTTP, 1, 1), scripted(roleDirect, 8, 8),
		scripted(rolePeer, 90, 90), scripted(rolePeer, 30, 30), scripted(rolePeer, 1),
	}
	all.interleave(t.Context(), 1)
	var out strings.Builder
	rep := &report{out: &out}
	rep.judge("read", all, timesAsFast(3), timesAsFast(4), closeToDirect)
	rep.judge("nothing of ours", all[1:], timesAsFast(1))
	rep.conclude()
	for _, want := range []string{
		"| 3× as fast as the better peer | 3.00×  | met |",
		"| 4× as fast as the better peer | 3.00×  | **MISSED** |",
		"| +2.00 ms | **MISSED** |",
		"| no figure | **MISSED** |",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestAWayInIsJudgedByWhatItAddsToTheFloor(t *testing.T) {
	floor, cheap, dear, refused := scripted(roleHTTP, 5, 5), scripted(roleHTTP, 90, 6), scripted(roleHTTP, 7, 7), scripted(roleHTTP)
	timings{floor, cheap, dear, refused}.interleave(t.Context(), 1)
	for side, want := range map[*timing]string{cheap: "+1.000 ms", dear: "+2.000 ms", refused: noFigure} {
		if v := addsUnder(2*time.Millisecond, side, floor)(nil); v.measured != want || v.met != (side == cheap) {
			t.Errorf("got %+v, want %s", v, want)
		}
	}
}

func TestWritingFiguresKeepsTheRestOfThePage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(path, []byte("method\n"+figuresStart+"old\n"+figuresEnd+"limits\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := openPage(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.save("new\n"); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(path)
	if want := "method\n" + figuresStart + "\nnew\n" + figuresEnd + "limits\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := openPage("../docs/benchmark.md"); err != nil {
		t.Error(err)
	}
}

func TestOnlyTakesSectionsAndRowsAndRefusesOtherNames(t *testing.T) {
	only, err := parseSelection("dir_list, tools")
	if err != nil || !only.wants(latency()) || !only.wants(toolList()) || only.wants(footprint()) || only.has("latency", "repo_tree") {
		t.Errorf("got %v, %v", only, err)
	}
	if _, err := parseSelection("dirlist"); err == nil {
		t.Error("an unknown name was taken")
	}
}

func TestAPageMustHoldEnoughOfTheFacts(t *testing.T) {
	got, facts := answer{"one three"}, []string{"one", "two", "three"}
	if enough, short := got.holdsSome(2, facts), got.holdsSome(3, facts); enough != nil || short == nil {
		t.Errorf("two of three gave %v, and three of three %v", enough, short)
	}
}

func TestNotSlowerAllowsAMillisecondAndMissedTargetsComeFirst(t *testing.T) {
	all := timings{scripted(roleStdio, 11, 11), scripted(rolePeer, 10, 10), scripted(rolePeer, 9, 9)}
	all.interleave(t.Context(), 1)
	var out strings.Builder
	rep := &report{out: &out}
	rep.judge("near", all[:2], notSlower)
	rep.judge("behind", all, notSlower)
	rep.conclude()
	missed, met, _ := strings.Cut(out.String(), "<details>")
	if !strings.Contains(missed, "+2.00 ms to  | **MISSED**") || !strings.Contains(met, "+1.00 ms to  | met") {
		t.Errorf("got:\n%s", &out)
	}
}

func TestASlowRowStopsAtItsLeastRounds(t *testing.T) {
	side := scripted(roleStdio, 1, 1, 1, 1, 1, 1)
	timings{side}.interleaveWithin(t.Context(), 2, 5, -1)
	if len(side.times) != 2 {
		t.Errorf("got %d rounds", len(side.times))
	}
}
