// Package snapshot holds the contents of repositories by commit.
//
// Git objects never change, so nothing here goes stale. Everything is reached through a
// [forge.Revision], a commit that the forge has just named to a caller whom it lets read that
// repository; and it is kept under that repository, so no other leads to it.
package snapshot

import (
	"context"
	"fmt"
	"math"

	"github.com/maypok86/otter/v2"
	"github.com/maypok86/otter/v2/stats"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
)

// A Store is a cache of bounded size in front of the forge.
type Store struct {
	forge  *forge.Client
	budget int64
	cache  *otter.Cache[key, object]
	loads  singleflight.Group

	loading parallel.Turns[forge.Repo] // in bulk, for a search
	loaders *semaphore.Weighted
}

// A key names something that cannot change: a kind, and the ids that it follows from.
type key struct {
	repo     forge.Repo
	kind, id string
}

func keyOf(repo forge.Repo, kind, id string) key { return key{repo.Key(), kind, id} }

// An object knows about how many bytes it holds.
type object interface{ size() int }

// New returns a store that holds about budget bytes.
func New(f *forge.Client, budget int64) *Store {
	const overhead = 200
	return &Store{forge: f, budget: budget, loaders: semaphore.NewWeighted(maxLoads), cache: otter.Must(&otter.Options[key, object]{
		StatsRecorder: stats.NewCounter(),
		MaximumWeight: uint64(max(budget, 1)),
		Weigher:       func(k key, o object) uint32 { return uint32(min(o.size()+len(k.id)+overhead, math.MaxUint32)) },
	})}
}

// Usage is how full a store is, and how well it has served.
type Usage struct{ Bytes, Hits, Misses, Evictions uint64 }

// Usage reads the store's counters.
func (s *Store) Usage() Usage {
	counts := s.cache.Stats()
	return Usage{s.cache.WeightedSize(), counts.Hits, counts.Misses, counts.Evictions}
}

// remember returns what is kept under k, or loads it. Callers that want the same load share it,
// and it goes on when the one that began it gives up.
func remember[T object](ctx context.Context, s *Store, k key, load func(context.Context) (T, error)) (none T, _ error) {
	if o, ok := s.cache.GetIfPresent(k); ok {
		return o.(T), nil
	}
	done := s.loads.DoChan(fmt.Sprint(k), func() (any, error) {
		var o T
		err := parallel.Safely(func() (err error) {
			o, err = load(context.WithoutCancel(ctx))
			return err
		})
		if err == nil {
			s.cache.Set(k, o)
		}
		return o, err
	})
	select {
	case r := <-done:
		return r.Val.(T), r.Err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// A Snapshot is the files of one commit.
type Snapshot struct {
	forge.Revision
	Tree
	store *Store
}

// Open resolves ref at the forge, and returns the files of that commit.
func (s *Store) Open(ctx context.Context, repo forge.Repo, ref string) (Snapshot, error) {
	rev, err := s.forge.Resolve(ctx, repo, ref)
	if err != nil {
		return Snapshot{}, err
	}
	return s.At(ctx, rev)
}

// At returns the files of a commit that the forge has just named to the caller.
func (s *Store) At(ctx context.Context, rev forge.Revision) (Snapshot, error) {
	tree, err := remember(ctx, s, keyOf(rev.Repo, "tree", rev.Commit), func(ctx context.Context) (Tree, error) {
		return s.loadTree(ctx, rev)
	})
	return Snapshot{rev, tree, s}, err
}

// Missing is the error for a path that the commit lacks. It offers the files of the same name.
func (s Snapshot) Missing(path string) error {
	hint := "repo_tree lists the files"
	if alike := s.namedLike(path); len(alike) > 0 {
		hint = fmt.Sprintf("there is %q", alike)
	}
	return fmt.Errorf("path %q not found in %s at %s; %s", path, s.Repo, s.Name(), hint)
}

// Trees returns the files of commits that the forge has just named to the caller.
func (s *Store) Trees(ctx context.Context, repo forge.Repo, commits ...string) ([]Tree, error) {
	return parallel.Map(commits, func(commit string) (Tree, error) {
		snap, err := s.At(ctx, forge.Revision{Repo: repo, Commit: commit})
		return snap.Tree, err
	})
}
