package gate

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	gitea "gitea.dev/sdk"
	"pgregory.net/rapid"

	"gitea-mcp/internal/forge"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line still overrides these
	_ = flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

// history reads statuses written as "context=state", oldest first.
func history(statuses ...string) (all []*gitea.Status) {
	for i, s := range statuses {
		context, state, _ := strings.Cut(s, "=")
		all = append(all, &gitea.Status{ID: int64(i + 1), Context: context, State: gitea.StatusState(state)})
	}
	return all
}

func checks(statuses ...string) forge.CI { return forge.Combine(history(statuses...)) }

// faultless facts pass every level.
func faultless() Facts {
	return Facts{
		CI: checks("test=success"), Settled: true,
		Issue: Issue{Number: 7, Read: true, Open: true, Vouched: true, Labels: []string{"bug", "risk/low"}},
	}
}

func TestEachFaultIsRefusedFromItsLevelUp(t *testing.T) {
	t.Parallel()
	const never = Strict + 1
	ci := func(statuses ...string) func(*Facts) { return func(f *Facts) { f.CI = checks(statuses...) } }
	labels := func(names ...string) func(*Facts) { return func(f *Facts) { f.Issue.Labels = names } }
	for _, c := range []struct {
		name    string
		change  func(*Facts)
		from    Level
		reason  string
		passing bool
		status  forge.CIState
		risk    string
	}{
		{"faultless", func(*Facts) {}, never, "", true, "success", "low"},
		{"skipped beside success", ci("a=success", "b=skipped"), never, "", true, "success", "low"},
		{"passed on a second run", ci("a=failure", "a=success"), never, "", true, "success", "low"},
		{"a required glob crosses a slash", func(f *Facts) {
			f.CI, f.Required = checks("ci / test (push)=success"), []string{"ci*"}
		}, never, "", true, "success", "low"},
		{"a required name that is no glob", func(f *Facts) {
			f.CI, f.Required = checks("test [linux]=success"), []string{"test [linux]"}
		}, never, "", true, "success", "low"},

		{"draft", func(f *Facts) { f.Draft = true }, Off, "draft=false", false, "success", "low"},

		{"failure", ci("a=success", "b=failure"), CI, "CI failed (b)", false, "failure", "low"},
		{"failed on a second run", ci("a=success", "a=error"), CI, "CI failed (a)", false, "failure", "low"},
		{"warning", ci("a=warning"), CI, "CI failed (a)", false, "failure", "low"},
		{"failure beside pending", ci("a=pending", "b=failure"), CI, "CI failed (b)", false, "failure", "low"},
		{"many failures", ci("a=error", "b=error", "c=error", "d=error", "e=error"), CI, "(a, b, c and 2 more)", false, "failure", "low"},
		{"pending", ci("a=success", "b=pending"), CI, "CI is pending (b)", true, "pending", "low"},
		{"a state of no known meaning", ci("a=success", "b=fine"), CI, "CI is pending (b)", true, "pending", "low"},
		{"all skipped", ci("a=skipped"), CI, "no check has passed", true, "none", "low"},
		{"silent workflow", func(f *Facts) { f.CI, f.OtherCI = checks(), true }, CI, "no check has passed", true, "none", "low"},
		{"unfinished run", func(f *Facts) { f.Running = true }, CI, "run is unfinished", true, "pending", "low"},
		{"missing check", func(f *Facts) { f.Required = []string{"test", "lint"} }, CI, "missing: lint", true, "pending", "low"},
		{"green too recently", func(f *Facts) { f.Settled = false }, CI, "about to report", true, "success", "low"},
		{"unreadable CI", func(f *Facts) { f.CI.State = forge.CIUnknown }, CI, "could not be read", false, "unknown", "low"},
		{"unread CI", func(f *Facts) { f.CI = forge.CI{} }, CI, "could not be read", false, "unknown", "low"},
		{"approvals", func(f *Facts) { f.Approvals = 1 }, CI, "requires approvals (1)", false, "success", "low"},
		{"objector", func(f *Facts) { f.Objectors = []string{"alice"} }, CI, "requested by alice", false, "success", "low"},

		{"no CI", ci(), Risk, "has no CI", false, "none", "low"},
		{"no issue", func(f *Facts) { f.Issue = Issue{} }, Risk, "no issue was named", false, "success", "unclassified"},
		{"unreadable issue", func(f *Facts) { f.Issue = Issue{Number: 7} }, Risk, "#7 could not be read", false, "success", "unknown"},
		{"a pull request", func(f *Facts) { f.Issue.Pull = true }, Risk, "#7 is a pull request", false, "success", "unknown"},
		{"no tier", labels("low", "risky"), Risk, "no risk/ label", false, "success", "unclassified"},
		{"high", labels("risk/high"), Risk, "is risk/high", false, "success", "high"},
		{"almost low", labels("risk/lowest"), Risk, "is risk/lowest", false, "success", "lowest"},
		{"low in other letters", labels("Risk/Low"), Risk, "is Risk/Low", false, "success", "Low"},
		{"two tiers", labels("risk/low", "RISK/high"), Risk, "several", false, "success", "ambiguous"},

		{"closed issue", func(f *Facts) { f.Issue.Open = false }, Strict, "#7 is closed", false, "success", "low"},
		{"own label", func(f *Facts) { f.Issue.Vouched = false }, Strict, "another account", false, "success", "low"},
		{"workflow", func(f *Facts) { f.Workflows = []string{".gitea/workflows/ci.yml"} }, Strict, "ci.yml", false, "success", "low"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := faultless()
			c.change(&f)
			for level := Off; level <= Strict; level++ {
				v := Decide(level, f)
				if v.CIStatus != c.status || v.Risk != c.risk {
					t.Errorf("%s: CI is %s and risk %s, want %s and %s", level, v.CIStatus, v.Risk, c.status, c.risk)
				}
				switch {
				case level < c.from && len(v.Objections) > 0:
					t.Errorf("%s objects: %q", level, v.Objections)
				case level >= c.from && (len(v.Objections) != 1 || !strings.Contains(v.Objections[0], c.reason) || (v.Lasting == nil) != c.passing):
					t.Errorf("%s: %+v, want one objection with %q, and passing %t", level, v, c.reason, c.passing)
				}
			}
		})
	}
}

func TestWaitingIsOfNoUseWhileOneObjectionIsLasting(t *testing.T) {
	t.Parallel()
	f := faultless()
	f.CI, f.Issue.Labels = checks("test=pending"), []string{"risk/high"}
	if v := Decide(Risk, f); len(v.Objections) != 2 || v.Lasting == nil {
		t.Errorf("%+v, want two objections, not passing", v)
	}
}

// drawFacts returns facts and the statuses behind them. Each fault is rare, or next to nothing would be allowed.
func drawFacts(t *rapid.T) (Facts, []*gitea.Status) {
	rare := func(name string) bool { return rapid.IntRange(0, 15).Draw(t, name) == 7 }
	few := func(name string, values ...string) []string {
		return rapid.SliceOfN(rapid.SampledFrom(values), 0, 3).Draw(t, name)
	}
	var statuses []string
	for _, context := range few("contexts", "test", "lint", "build") {
		states := []string{"success", "success", "success", "skipped", "pending", "failure", "error", "warning", "fine"}
		statuses = append(statuses, context+"="+rapid.SampledFrom(states).Draw(t, "state"))
	}
	f := Facts{
		CI: checks(statuses...), Running: rare("running"), Settled: !rare("unsettled"), OtherCI: rapid.Bool().Draw(t, "other CI"), Draft: rare("draft"),
		Issue: Issue{
			Number: 7, Read: !rare("unread"), Pull: rare("pull"), Open: !rare("closed"), Vouched: !rare("unvouched"),
			Labels: few("labels", "bug", "low", "risky", "size/s", "risk/high", "Risk/Low", "risk/", "risk/low "),
		},
	}
	if !rare("not low") {
		f.Issue.Labels = append(f.Issue.Labels, "risk/low")
	}
	if rare("unknown") {
		f.CI.State = forge.CIUnknown
	}
	if rare("no issue") {
		f.Issue = Issue{}
	}
	if rare("protected") {
		f.Required, f.Approvals = few("required", "test", "lint"), rapid.Int64Range(0, 1).Draw(t, "approvals")
	}
	if rare("reviewed") {
		f.Objectors = []string{"alice"}
	}
	if rare("workflow") {
		f.Workflows = []string{".gitea/workflows/ci.yml"}
	}
	return f, history(statuses...)
}

func allows(level Level, f Facts) bool { return len(Decide(level, f).Objections) == 0 }

func TestNoLevelAllowsWhatALowerOneRefuses(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, _ := drawFacts(t)
		for level := CI; level <= Strict; level++ {
			if allows(level, f) && !allows(level-1, f) {
				t.Fatalf("%s allows what %s refuses: %+v", level, level-1, f)
			}
		}
	})
}

// fullyGreen goes by the raw statuses, and shares no code with the gate.
func fullyGreen(f Facts, statuses []*gitea.Status) bool {
	latest := map[string]gitea.StatusState{}
	for _, s := range statuses {
		latest[s.Context] = s.State
	}
	for _, context := range f.Required {
		if latest[context] == "" {
			return false
		}
	}
	passed := false
	for _, state := range latest {
		if state != "success" && state != "skipped" {
			return false
		}
		passed = passed || state == "success"
	}
	return passed && f.Settled && !f.Running && f.CI.State != forge.CIUnknown
}

func TestRiskAllowsOnlyFullyGreenCIAndOneLowTier(t *testing.T) {
	t.Parallel()
	allowed := 0
	rapid.Check(t, func(t *rapid.T) {
		f, statuses := drawFacts(t)
		if !allows(Risk, f) {
			return
		}
		allowed++
		var found []string
		for _, label := range f.Issue.Labels {
			if strings.HasPrefix(strings.ToLower(label), "risk/") {
				found = append(found, label)
			}
		}
		if !fullyGreen(f, statuses) || !f.Issue.Read || f.Issue.Pull || !slices.Equal(found, []string{"risk/low"}) {
			t.Fatalf("allowed: %+v", f)
		}
	})
	if allowed == 0 {
		t.Error("no case was allowed, so nothing was checked")
	}
	t.Logf("%d cases were allowed", allowed)
}
