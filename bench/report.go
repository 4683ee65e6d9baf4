package main

import (
	"fmt"
	"html"
	"io"
	"strings"
)

// A report prints Markdown as the run goes, and keeps the verdicts and the
// failures for its end.
type report struct {
	out      io.Writer
	verdicts []verdict
	failures []string
	chart    chart
	broken   bool // something other than a peer failed, so the figures must not be published
}

// A verdict is one target beside what was measured.
type verdict struct {
	subject, target, measured string
	met                       bool
}

func (r *report) paragraph(format string, args ...any) {
	_, _ = fmt.Fprintf(r.out, format+"\n\n", args...)
}

func (r *report) heading(title string) { r.paragraph("### %s", title) }

// table prints rows, the first of which is the header.
func (r *report) table(rows [][]string) {
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	var lines []string
	for i, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, escape.Replace(cell))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		if i == 0 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	r.paragraph("%s", strings.Join(lines, "\n"))
}

// folded prints a long table that the reader opens with a click.
func (r *report) folded(summary string, rows [][]string) {
	r.paragraph("<details><summary>%s</summary>", html.EscapeString(summary))
	r.table(rows)
	r.paragraph("</details>")
}

func (r *report) judge(subject string, t timings, targets ...target) {
	for _, target := range targets {
		v := target(t)
		v.subject = subject
		r.verdicts = append(r.verdicts, v)
	}
}

// noteFailures records the sides of t that have no figure, and why.
func (r *report) noteFailures(subject string, t timings) {
	for _, side := range t {
		if side.err != nil {
			r.failures = append(r.failures, fmt.Sprintf("- %s, %s: %.300q", subject, side.label, side.err))
			r.broken = r.broken || side.role != rolePeer
		}
	}
}

func (r *report) conclude() {
	r.heading("Targets")
	header := []string{"what", "target", "measured", "verdict"}
	var met, missed [][]string
	for _, v := range r.verdicts {
		if v.met {
			met = append(met, []string{v.subject, v.target, v.measured, "met"})
		} else {
			missed = append(missed, []string{v.subject, v.target, v.measured, "**MISSED**"})
		}
	}
	r.paragraph("%d of %d met. Times are judged on medians, and reads over stdio, the transport that the peers are run with.", len(met), len(r.verdicts))
	if len(missed) > 0 {
		r.table(append([][]string{header}, missed...))
	}
	r.folded("The targets that are met", append([][]string{header}, met...))
	if len(r.failures) > 0 {
		r.heading("Failed calls")
		r.paragraph("%s", strings.Join(r.failures, "\n"))
	}
}
