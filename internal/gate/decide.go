package gate

import (
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"
	"github.com/bmatcuk/doublestar/v4"

	"gitea-mcp/internal/forge"
)

// Facts are all that a decision rests on.
type Facts struct {
	CI        forge.CI // of the head commit; unknown if any fact about CI could not be read
	Running   bool     // an Actions run for that commit is unfinished
	Settled   bool     // a status that the forge posts late would be there by now
	Required  []string // globs of the checks that the base branch requires
	OtherCI   bool     // there is a workflow file on either side, or a status on the base
	Approvals int64    // that the base branch requires
	Objectors []string // whose request for changes stands
	Draft     bool
	Workflows []string // the workflow files that the pull request changes
	Issue     Issue
}

// An Issue is the one that the caller says the change is for.
type Issue struct {
	Number  int64 // 0 if none was named
	Read    bool
	Pull    bool
	Open    bool
	Labels  []string
	Vouched bool // an account other than the one that merges applied its tier
}

// A Verdict allows a merge if it has no objection.
type Verdict struct {
	Objections []string // each says what to do next
	Lasting    []string // those that no waiting will lift
	CIStatus   forge.CIState
	Risk       string
}

// Decide judges facts at a level.
func Decide(level Level, f Facts) Verdict {
	v := Verdict{CIStatus: f.ciStatus(), Risk: f.Issue.risk()}
	for _, o := range f.objections() {
		if o.holds && o.from <= level {
			v.Objections = append(v.Objections, o.text)
			if !o.passing {
				v.Lasting = append(v.Lasting, o.text)
			}
		}
	}
	return v
}

type objection struct {
	from    Level
	holds   bool
	passing bool
	text    string
}

const unsettled = "a check may still be about to report; call pr_merge again"

// objections is the whole of the gate. A level only ever adds rows, so none allows what a lower one refuses.
func (f Facts) objections() []objection {
	const waitMore, aPerson = "call pr_merge with wait_seconds", "a person has to merge it"
	status, issue, tiers := f.ciStatus(), f.Issue, tiers(f.Issue.Labels)
	hasCI := f.OtherCI || len(f.Required)+len(f.CI.Checks) > 0
	classifiable := issue.Read && !issue.Pull
	low := classifiable && slices.Equal(tiers, []string{lowRisk})
	pending := slices.Concat(contexts(f.CI.In(forge.CIPending)), f.missing())
	return []objection{
		{Off, f.Draft, false, "it is a draft; pr_edit with draft=false makes it ready"},

		{CI, status == forge.CIUnknown, false, "CI could not be read; try again"},
		{CI, status == forge.CIFailure, false, fmt.Sprintf("CI failed (%s); ci_diagnose says why", some(contexts(f.CI.In(forge.CIFailure))))},
		{CI, status == forge.CIPending && len(pending) > 0, true, fmt.Sprintf("CI is pending (%s); %s", some(pending), waitMore)},
		{CI, status == forge.CIPending && len(pending) == 0, true, "CI is pending (a workflow run is unfinished); " + waitMore},
		{CI, status == forge.CINone && hasCI, true, "the repository has CI, but no check has passed on this commit; " + waitMore},
		{CI, !f.Settled && (status == forge.CISuccess || status == forge.CINone && !hasCI), true, unsettled},
		{CI, f.Approvals > 0, false, fmt.Sprintf("the base branch requires approvals (%d), so %s", f.Approvals, aPerson)},
		{CI, len(f.Objectors) > 0, false, fmt.Sprintf("changes are requested by %s; make them, and ask for another review", some(f.Objectors))},

		{Risk, status == forge.CINone && !hasCI, false, "the repository has no CI, so " + aPerson},
		{Risk, issue.Number == 0, false, "no issue was named; give issue, the number of one labelled " + lowRisk},
		{Risk, issue.Number != 0 && !issue.Read, false, fmt.Sprintf("issue #%d could not be read; check its number", issue.Number)},
		{Risk, issue.Pull, false, fmt.Sprintf("#%d is a pull request; give the number of an issue", issue.Number)},
		{Risk, classifiable && len(tiers) == 0, false, fmt.Sprintf("issue #%d has no risk/ label; ask a maintainer to classify it", issue.Number)},
		{Risk, classifiable && len(tiers) > 1, false, fmt.Sprintf("issue #%d has several risk/ labels (%s); ask a maintainer to leave one", issue.Number, some(tiers))},
		{Risk, classifiable && len(tiers) == 1 && !low, false, fmt.Sprintf("issue #%d is %s, not %s, so %s", issue.Number, some(tiers), lowRisk, aPerson)},

		{Strict, classifiable && !issue.Open, false, fmt.Sprintf("issue #%d is closed; name an open one", issue.Number)},
		{Strict, low && !issue.Vouched, false, fmt.Sprintf("%s on #%d was not seen to come from another account; ask a maintainer to apply it", lowRisk, issue.Number)},
		{Strict, len(f.Workflows) > 0, false, fmt.Sprintf("it changes a workflow file (%s), so %s", some(f.Workflows), aPerson)},
	}
}

func (f Facts) ciStatus() forge.CIState {
	switch state := f.CI.State; {
	case state == forge.CIFailure || state == forge.CIPending:
		return state
	case state != forge.CISuccess && state != forge.CINone:
		return forge.CIUnknown
	case f.Running || len(f.missing()) > 0:
		return forge.CIPending
	default:
		return state
	}
}

// missing lists the required checks that have not reported.
func (f Facts) missing() (names []string) {
	flat := strings.NewReplacer("/", "\x00") // in the forge's globs "*" crosses a slash
	for _, pattern := range f.Required {
		if !slices.ContainsFunc(f.CI.Checks, func(s *gitea.Status) bool {
			matches, _ := doublestar.Match(flat.Replace(pattern), flat.Replace(s.Context))
			return matches || pattern == s.Context
		}) {
			names = append(names, "required and missing: "+pattern)
		}
	}
	return names
}

func (i Issue) risk() string {
	switch tiers := tiers(i.Labels); {
	case i.Number != 0 && (!i.Read || i.Pull):
		return "unknown"
	case len(tiers) == 0:
		return "unclassified"
	case len(tiers) > 1:
		return "ambiguous"
	default:
		return tiers[0][len(tierPrefix):]
	}
}

func contexts(checks []*gitea.Status) []string {
	return forge.Map(checks, func(s *gitea.Status) string { return s.Context })
}

// some names the first few.
func some(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
