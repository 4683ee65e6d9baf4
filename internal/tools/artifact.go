package tools

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type artifactListArgs struct {
	listArgs
	Run int64 `json:"run,omitempty"`
}

var artifactList = toolkit.Read("artifact_list", "List the artifacts of a run, or of all runs.",
	func(ctx context.Context, env toolkit.Env, in artifactListArgs) (toolkit.List[storedRow], error) {
		if in.Run != 0 { // the forge gives an unknown one an empty list
			if _, err := env.Forge.Run(ctx, in.Repo, in.Run); err != nil {
				return toolkit.List[storedRow]{}, err
			}
		}
		return toolkit.Paged(in.Paging, env.Forge.Artifacts(ctx, in.Repo, in.Run), func(a *gitea.ActionsArtifact) storedRow {
			row := storedRow{ID: a.ID, File: a.Name, Bytes: a.SizeInBytes, Date: toolkit.Day(a.CreatedAt), Expired: a.Expired}
			if a.WorkflowRun != nil {
				row.Run = a.WorkflowRun.ID
			}
			return row
		})
	})

type idArgs struct {
	forge.Repo `json:"repo"`
	ID         int64 `json:"id"`
}

type artifactReadArgs struct {
	idArgs
	Path toolkit.Path `json:"path,omitempty"`
	showArgs
}

type artifactView struct {
	Holds []storedRow  `json:"holds,omitempty"`
	Files []fileView   `json:"files,omitempty"`
	More  toolkit.More `json:"-"`
}

var artifactRead = toolkit.Read("artifact_read", "List the files in an artifact, or read the one at path.",
	func(ctx context.Context, env toolkit.Env, in artifactReadArgs) (artifactView, error) {
		files, err := in.unpack(ctx, env)
		if err != nil || in.Path == "" {
			return artifactView{Holds: forge.Map(files, func(f *zip.File) storedRow { return storedRow{File: f.Name, Bytes: int64(f.UncompressedSize64)} })}, err
		}
		file, err := forge.One("path", files, func(f *zip.File) string { return f.Name }, string(in.Path))
		if err != nil {
			return artifactView{}, err
		}
		data, err := download(file.Name, int64(file.UncompressedSize64), file.Open)
		if err != nil {
			return artifactView{}, err
		}
		shown, err := in.show(file.Name, data)
		return artifactView{Files: shown.Files, More: shown.More}, err
	}).Long()

// unpack reads the archive in memory: nothing of it touches the disk.
func (in idArgs) unpack(ctx context.Context, env toolkit.Env) ([]*zip.File, error) {
	artifact, err := env.Forge.Artifact(ctx, in.Repo, in.ID)
	if err != nil {
		return nil, err
	}
	data, err := download(artifact.Name, artifact.SizeInBytes, func() (io.ReadCloser, error) { return env.Forge.OpenArtifact(ctx, in.Repo, in.ID) })
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the artifact cannot be read: %w", err)
	}
	return slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.FileInfo().IsDir() }), nil
}

var artifactDelete = toolkit.Destroy("artifact_delete", "Delete an artifact.",
	func(ctx context.Context, env toolkit.Env, in idArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{ID: in.ID, Deleted: true}, env.Forge.DeleteArtifact(ctx, in.Repo, in.ID)
	})
