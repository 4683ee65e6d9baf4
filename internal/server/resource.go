package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const resourceScheme = "gitea://"

// A resource is a way to write one tool's call as a URI: gitea://owner/repo/kind/key?options.
type resource struct {
	kind, about string
	tool        string
	key         string   // the argument that ends the path
	options     []string // the arguments that the query may hold
}

func resources() []resource {
	return []resource{
		{"file", "A file of a repository.", "file_read", "path", []string{"ref", "start_line", "end_line", "offset"}},
		{"issue", "An issue with its comments.", "issue_get", "number", []string{"offset"}},
		{"pr", "A pull request with its files, CI and reviews.", "pr_get", "number", []string{"offset"}},
	}
}

// template has {path} and not {+path}, with which a client would leave a name's "?" and "#" unescaped.
func (r resource) template() *mcp.ResourceTemplate {
	return &mcp.ResourceTemplate{
		Name:        r.kind,
		Description: r.about + ` If it ends with "more:", add those arguments to the URI's query for the rest.`,
		URITemplate: fmt.Sprintf("%s{owner}/{repo}/%s/{%s}{?%s}", resourceScheme, r.kind, r.key, strings.Join(r.options, ",")),
	}
}

// resolve returns the call that uri stands for. The tool checks the values.
func (s *Server) resolve(uri string) (tool string, args json.RawMessage, err error) {
	rest, ours := strings.CutPrefix(uri, resourceScheme)
	path, query, _ := strings.Cut(rest, "?")
	parts := strings.SplitN(path, "/", 4)
	i := slices.IndexFunc(s.resources, func(r resource) bool { return len(parts) == 4 && r.kind == parts[2] })
	if !ours || i < 0 {
		return "", nil, mcp.ResourceNotFoundError(uri)
	}
	r := s.resources[i]
	repo, repoErr := url.PathUnescape(parts[0] + "/" + parts[1])
	key, keyErr := url.PathUnescape(parts[3])
	options, queryErr := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B")) // a space only in web forms
	if repoErr != nil || keyErr != nil || queryErr != nil || strings.Contains(uri, "#") {
		return "", nil, invalidParams(`the URI is malformed: write "%" as %25, "#" as %23 and ";" as %3B`)
	}
	values := map[string]string{"repo": repo, r.key: key}
	for name, given := range options {
		if !slices.Contains(r.options, name) || len(given) > 1 {
			return "", nil, invalidParams(fmt.Sprintf("%.100q is unknown or repeated: the form is %s", name, r.template().URITemplate))
		}
		values[name] = given[0]
	}
	args, err = json.Marshal(values)
	return r.tool, args, err
}

func (s *Server) read(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	tool, args, err := s.resolve(uri)
	if err != nil {
		return nil, err
	}
	res := s.run(ctx, req.Extra, tool, args)
	if res.IsError {
		return nil, invalidParams(res.Text)
	}
	contents := []*mcp.ResourceContents{{URI: uri, MIMEType: "text/plain", Text: res.Text}}
	for _, image := range res.Images {
		contents = append(contents, &mcp.ResourceContents{URI: uri, MIMEType: image.MIME, Blob: image.Data})
	}
	return &mcp.ReadResourceResult{Cacheable: mcp.Cacheable{CacheScope: cacheScope}, Contents: contents}, nil
}

func invalidParams(message string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}
