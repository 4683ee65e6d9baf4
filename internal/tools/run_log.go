package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"gitea-mcp/internal/excerpt"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/grep"
	"gitea-mcp/internal/toolkit"
)

type logArgs struct {
	runArgs
	Job     toolkit.Name `json:"job,omitempty"`
	Tail    int          `json:"tail,omitempty" default:"100"`
	Grep    string       `json:"grep,omitempty" max:"1000"`
	EndLine int          `json:"end_line,omitempty"`
}

type logView struct {
	Job     string         `json:"job"`
	Status  forge.RunState `json:"status"`
	Lines   string         `json:"lines"`
	Matches *int           `json:"matches,omitempty"`
	Long    int            `json:"long_lines_searched_only_at_the_start,omitempty"`
	Others  []string       `json:"other_jobs,omitempty"`
	Log     toolkit.Text   `json:"log"`
	More    toolkit.More   `json:"-"`
}

var workflowRunLog = toolkit.Read("workflow_run_log", "The last lines of a job's log, by default a failed job's. grep is a regex.",
	func(ctx context.Context, env toolkit.Env, in logArgs) (view logView, _ error) {
		pattern, err := grep.Compile(in.Grep, grep.Options{Regex: true, IgnoreCase: true})
		if err != nil {
			return view, fmt.Errorf("grep: %w", err)
		}
		_, jobs, err := in.read(ctx, env)
		if err != nil {
			return view, err
		}
		job, err := in.pick(jobs)
		if err != nil {
			return view, err
		}
		log, err := env.Forge.JobLog(ctx, in.Repo, job)
		if err != nil {
			return view, err
		}
		defer log.Close()
		view = logView{Job: job.Name, Status: job.State}
		if in.Job == "" {
			view.Others = slices.DeleteFunc(forge.Map(jobs, jobName), func(name string) bool { return name == job.Name })
		}
		err = in.show(&view, log, pattern.Match)
		return view, err
	})

func jobName(j forge.Job) string { return j.Name }

// pick finds the job that is named, or else the one most worth reading.
func (in logArgs) pick(jobs []forge.Job) (forge.Job, error) {
	name := string(in.Job)
	for _, state := range []forge.RunState{forge.Failed, forge.Running, forge.Cancelled, forge.Succeeded, forge.Queued, forge.Skipped} {
		if i := slices.IndexFunc(jobs, func(j forge.Job) bool { return j.State == state }); i >= 0 && name == "" {
			return jobs[i], nil
		}
	}
	return forge.One("job", jobs, jobName, name)
}

// show keeps the last lines that match and fit in a result, so that a cut loses the start and not the end.
func (in logArgs) show(view *logView, log io.Reader, matches func(string) bool) error {
	const room, perLine = toolkit.MaxResult - 4000, 10
	var kept []excerpt.Line
	var size, matched, total int
	for line, err := range excerpt.Lines(log) {
		if err != nil {
			return err
		}
		if in.Grep != "" && line.Cut() {
			view.Long++
		}
		if total++; in.EndLine > 0 && line.Number > in.EndLine || in.Grep != "" && !matches(line.Text) {
			continue
		}
		kept, size, matched = append(kept, line), size+len(line.Text)+perLine, matched+1
		for len(kept) > cmp.Or(in.Tail, room) || size > room {
			kept, size = kept[1:], size-len(kept[0].Text)-perLine
		}
	}
	if view.Lines = fmt.Sprint("none/", total); len(kept) > 0 {
		view.Lines = fmt.Sprintf("%d-%d/%d", kept[0].Number, kept[len(kept)-1].Number, total)
	}
	if view.Log = logText(kept, in.Grep != ""); in.Grep != "" {
		view.Matches = &matched
	}
	if matched > len(kept) {
		view.More = toolkit.Arg("end_line", kept[0].Number-1)
	}
	return nil
}

// logText joins lines. With gaps, each that does not follow the one before is led by its number.
func logText(lines []excerpt.Line, gaps bool) toolkit.Text {
	var b strings.Builder
	for i, line := range lines {
		if gaps && (i == 0 || line.Number != lines[i-1].Number+1) {
			fmt.Fprintf(&b, "%d: ", line.Number)
		}
		b.WriteString(line.Text + "\n")
	}
	return toolkit.Text(b.String())
}
