package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type packageListArgs struct {
	ownerListArgs
	Query toolkit.Name `json:"query,omitempty"`
}

type packageRow struct {
	Type    string `json:"type"`
	Package string `json:"package"`
	Version string `json:"version"`
	Date    string `json:"date"`
	Repo    string `json:"repo,omitempty"`
}

var packageList = toolkit.Read("package_list", "List or search the versions of an owner's packages.",
	func(ctx context.Context, env toolkit.Env, in packageListArgs) (toolkit.List[packageRow], error) {
		return toolkit.Paged(in.Paging, func(o gitea.ListOptions) ([]*gitea.Package, *gitea.Response, error) {
			return env.Forge.Packages.ListPackages(ctx, in.owner(), gitea.ListPackagesOptions{ListOptions: o, Q: string(in.Query)})
		}, func(p *gitea.Package) packageRow {
			row := packageRow{Type: p.Type, Package: p.Name, Version: p.Version, Date: toolkit.Day(p.CreatedAt)}
			if env.Forge.InReach(p.Repository) {
				row.Repo = p.Repository.FullName
			}
			return row
		})
	})

type packageArgs struct {
	ownerArgs
	Type    toolkit.Name `json:"type"`
	Package toolkit.Name `json:"package"`
	Version toolkit.Name `json:"version"`
}

var packageGet = toolkit.Read("package_get", "List the files of a package's version.",
	func(ctx context.Context, env toolkit.Env, in packageArgs) (toolkit.List[storedRow], error) {
		files, _, err := env.Forge.Packages.ListPackageFiles(ctx, in.owner(), string(in.Type), string(in.Package), string(in.Version))
		return toolkit.List[storedRow]{Rows: forge.Map(files, func(f *gitea.PackageFile) storedRow {
			return storedRow{File: f.Name, Bytes: f.Size, SHA256: f.SHA256}
		})}, err
	})

type packageReceipt struct {
	Package toolkit.Name `json:"package"`
	Version toolkit.Name `json:"version"`
	Deleted bool         `json:"deleted"`
}

var packageDelete = toolkit.Destroy("package_delete", "Delete a package's version.",
	func(ctx context.Context, env toolkit.Env, in packageArgs) (packageReceipt, error) {
		_, err := env.Forge.Packages.DeletePackage(ctx, in.owner(), string(in.Type), string(in.Package), string(in.Version))
		return packageReceipt{in.Package, in.Version, true}, err
	})
