package snapshot

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/grep"
	"gitea-mcp/internal/parallel"
)

// maxRead bounds what one call holds in memory.
const maxRead = 2 * MaxFile

var errTooMuch = fmt.Errorf("together the files are over the limit of %d MiB for one call; take fewer", maxRead>>20)

type blob struct {
	data   []byte
	binary bool

	sketching sync.Once
	sketch    grep.Sketch
}

func (b *blob) size() int { return cap(b.data) + grep.SketchSize(len(b.data)) }

// mayMatch makes the sketch on first use, so that no load waits for it.
func (b *blob) mayMatch(p *grep.Pattern) bool {
	b.sketching.Do(func() { b.sketch = grep.NewSketch(b.data) })
	return p.MayMatch(b.sketch)
}

func (s Snapshot) cached(id string) (*blob, bool) {
	o, ok := s.store.cache.GetIfPresent(keyOf(s.Repo, "blob", id))
	b, _ := o.(*blob)
	return b, ok
}

func (s Snapshot) keep(id string, data []byte) {
	s.store.cache.Set(keyOf(s.Repo, "blob", id), &blob{data: data, binary: Binary(data)})
}

// Read returns the contents of files and symlinks, by id, in at most one request where the forge
// serves git. The contents are shared, and must not be changed.
func (s Snapshot) Read(ctx context.Context, entries ...Entry) (map[string][]byte, error) {
	contents, total := make(map[string][]byte, len(entries)), 0
	add := func(id string, data []byte) error {
		if contents[id], total = data, total+len(data); total > maxRead {
			return errTooMuch
		}
		return nil
	}
	missing := func() []Entry {
		return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { _, ok := contents[e.ID]; return ok })
	}
	for _, e := range entries {
		if b, ok := s.cached(e.ID); ok {
			contents[e.ID] = b.data
		}
	}
	if wanted := missing(); len(wanted) > 0 {
		err := s.store.fetch(ctx, s.Repo, forge.Map(wanted, func(e Entry) string { return e.ID }), nil, func(o packed) error {
			s.keep(o.id, o.data)
			return add(o.id, o.data)
		})
		// A pack does not say which file is too large; reading them one by one does.
		if err != nil && !errors.Is(err, errNoGit) && !errors.Is(err, errTooLarge) {
			return nil, err
		}
	}
	for batch := range slices.Chunk(missing(), 4) {
		files, err := parallel.Map(batch, func(e Entry) ([]byte, error) { return s.download(ctx, e) })
		if err != nil {
			return nil, err
		}
		for i, e := range batch {
			s.keep(e.ID, files[i])
			if err := add(e.ID, files[i]); err != nil {
				return nil, err
			}
		}
	}
	return contents, nil
}

// download is the slower way, through the API.
func (s Snapshot) download(ctx context.Context, e Entry) ([]byte, error) {
	data, err := s.raw(ctx, e.Path)
	switch {
	case len(data) > MaxFile:
		return nil, fmt.Errorf("%q is %w", e.Path, errTooLarge)
	case err == nil && e.Holds(data):
		return data, nil
	case err != nil && !forge.NotFound(err):
		return nil, err
	}
	// A branch named like the commit was served in its place. This route is literal, but stops at 10 MiB.
	reply, _, err := s.store.forge.Git.GetBlob(ctx, s.Repo.Owner, s.Repo.Name, e.ID)
	if err != nil {
		return nil, err
	}
	if data, err = base64.StdEncoding.DecodeString(reply.Content); err != nil || !e.Holds(data) {
		return nil, fmt.Errorf("the forge does not give the stored bytes of %q", e.Path)
	}
	return data, nil
}

func (s Snapshot) raw(ctx context.Context, path string) ([]byte, error) {
	body, err := s.store.forge.Raw(ctx, s.Revision, path)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, MaxFile+1))
}
