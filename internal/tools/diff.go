package tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type changeRow struct {
	Path   string `json:"path"`
	Change string `json:"change"`
	From   string `json:"from,omitempty"`
}

func changeRowOf(f snapshot.FileDiff) changeRow {
	var words []string
	if f.Status != "modified" {
		words = append(words, f.Status)
	}
	if f.Mode != 0 {
		words = append(words, "as "+f.Mode.String())
	}
	if f.Binary {
		words = append(words, "binary")
	} else if f.Added+f.Deleted > 0 {
		words = append(words, fmt.Sprintf("+%d -%d", f.Added, f.Deleted))
	}
	return changeRow{f.Path, strings.Join(words, " "), f.From}
}

type diffView struct {
	changeRow
	Encoding string       `json:"encoding,omitempty"`
	NotShown string       `json:"not_shown,omitempty"`
	Diff     toolkit.Text `json:"diff,omitempty"`
}

var (
	generatedName = regexp.MustCompile(`(^|/)(go\.sum|npm-shrinkwrap\.json|[^/]*[.-]lock\.(json|ya?ml)|[^/]*\.(lock|lockb|lockfile|min\.js|min\.css|[jt]s\.map|css\.map|pb\.go)|[^/]*_pb2\.py)$`)
	generatedMark = regexp.MustCompile(`\A@@ -\d+(,\d+)? \+1\b.*\n(.*\n){0,4}[ +]\W*(Code generated .* DO NOT EDIT|@generated)`)
)

// diffViews shows the files at or below paths. With no paths it shows all, but only names
// those that a program wrote.
func diffViews(diff snapshot.Diff, paths []toolkit.Path) ([]diffView, error) {
	within := func(f snapshot.FileDiff, path toolkit.Path) bool {
		return path == "" || f.From == string(path) || strings.HasPrefix(f.Path+"/", string(path)+"/")
	}
	for _, path := range paths {
		if !slices.ContainsFunc(diff, func(f snapshot.FileDiff) bool { return within(f, path) }) {
			return nil, fmt.Errorf("paths: nothing changed at %q; without paths, every changed file is named", path)
		}
	}
	views := []diffView{}
	for _, f := range diff {
		view := diffView{changeRow: changeRowOf(f), Encoding: f.Encoding, Diff: toolkit.Text(f.Hunks)}
		switch {
		case slices.ContainsFunc(paths, func(path toolkit.Path) bool { return within(f, path) }):
		case len(paths) > 0:
			continue
		case generatedName.MatchString(f.Path) || generatedMark.MatchString(f.Hunks):
			view.Diff, view.NotShown = "", "generated; name it in paths"
		}
		views = append(views, view)
	}
	return views, nil
}

type prDiffArgs struct {
	numberArgs
	Paths []toolkit.Path `json:"paths,omitempty"`
}

var prFilesDiff = toolkit.Read("pr_files_diff", "A PR's diff. Lock and generated files show only if in paths.",
	func(ctx context.Context, env toolkit.Env, in prDiffArgs) (toolkit.List[diffView], error) {
		diff, err := env.Code.PullDiff(ctx, in.Repo, in.Number)
		if err != nil {
			return toolkit.List[diffView]{}, err
		}
		views, err := diffViews(diff, in.Paths)
		return toolkit.List[diffView]{Rows: views}, err
	}).Long()
