package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"gitea-mcp/internal/grep"
	"gitea-mcp/internal/parallel"
)

const (
	maxSearched = 2 << 30         // bytes of files in one search
	weighAfter  = 2 * time.Second // a load that takes longer asks how large it is
	maxLoads    = 4               // at once, in the whole process
)

var errHugeSearch = fmt.Errorf("the files are over the limit of %d GiB for one search; narrow it with glob", maxSearched>>30)

// unsearched is remembered of a blob in the place of its bytes.
type unsearched int

const (
	binaryFile unsearched = iota + 1
	oversized
)

func (unsearched) size() int { return 0 }

// A visitor is given each blob's text, or why it has none to search; a text that is known not to
// match comes as an empty one. It is called from several goroutines, and perhaps still after
// a scan has failed.
type visitor func(id string, text []byte, why unsearched)

// scan visits each of ids, which are distinct, exactly once or fails. It takes what it can from
// memory on every core, and streams the rest, so that it needs no more memory for more files.
func (s Snapshot) scan(ctx context.Context, ids []string, q Query, visit visitor) error {
	missing, err := s.scanMemory(ctx, ids, q.Pattern, visit)
	if err != nil || len(missing) == 0 {
		return err
	}
	// Whoever has the turn is most likely loading the very same files.
	q.Progress("loading " + s.Repo.String())
	done, err := s.store.loading.Take(ctx, s.Repo.Key())
	if err != nil {
		return err
	}
	if missing, err = s.scanMemory(ctx, missing, q.Pattern, visit); err == nil && len(missing) > 0 {
		err = s.store.loaders.Acquire(ctx, 1)
	}
	if err != nil || len(missing) == 0 {
		done()
		return err
	}
	l := &load{Snapshot: s, caller: ctx, visit: visit, wanted: map[string]bool{}}
	for _, id := range missing {
		l.wanted[id] = true
	}
	ended := make(chan error, 1)
	go func() {
		defer done()
		defer s.store.loaders.Release(1)
		ended <- parallel.Safely(l.run)
	}()
	for tick := time.Tick(time.Second); ; {
		select {
		case err := <-ended:
			return cmp.Or(context.Cause(ctx), err) // once the caller has left, nothing more is visited
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
			q.Progress(fmt.Sprintf("loading %s: %d of %d files", s.Repo, l.files.Load(), len(missing)))
		}
	}
}

func (s Snapshot) scanMemory(ctx context.Context, ids []string, p *grep.Pattern, visit visitor) (missing []string, _ error) {
	var mu sync.Mutex
	var taken atomic.Int64
	work := func() error {
		for i := taken.Add(1) - 1; i < int64(len(ids)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
			if text, why, ok := s.searchable(ids[i], p); ok {
				visit(ids[i], text, why)
				continue
			}
			mu.Lock()
			missing = append(missing, ids[i])
			mu.Unlock()
		}
		return context.Cause(ctx)
	}
	err := parallel.Run(slices.Repeat([]func() error{work}, min(runtime.GOMAXPROCS(0), len(ids)))...)
	return missing, err
}

func (s Snapshot) searchable(id string, p *grep.Pattern) (text []byte, why unsearched, known bool) {
	switch b, ok := s.cached(id); {
	case !ok:
	case b.binary:
		return nil, binaryFile, true
	case b.mayMatch(p):
		return b.data, 0, true
	default:
		return nil, 0, true
	}
	o, ok := s.store.cache.GetIfPresent(keyOf(s.Repo, "unsearched", id))
	why, _ = o.(unsearched)
	return nil, why, ok
}

// A load brings blobs into the cache. It goes on when its caller gives up, as long as the cache
// can hold what it brings.
type load struct {
	Snapshot
	caller context.Context
	visit  visitor
	wanted map[string]bool
	bytes  int64
	files  atomic.Int64
}

func (l *load) run() error {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(l.caller))
	defer cancel(nil)
	ids := slices.Sorted(maps.Keys(l.wanted))
	defer time.AfterFunc(weighAfter, func() {
		if l.weigh(ctx, ids) > maxSearched {
			cancel(errHugeSearch)
		}
	}).Stop()
	err := l.fetch(ctx, ids)
	return cmp.Or(context.Cause(ctx), err)
}

func (l *load) fetch(ctx context.Context, ids []string) error {
	if 4*len(l.wanted) < 3*len(l.Tree) {
		// Asked for by id, a blob comes whatever its size.
		err := l.store.fetch(ctx, l.Repo, ids, nil, l.take)
		if err == nil && len(l.wanted) > 0 {
			return broken(fmt.Errorf("%d files are missing", len(l.wanted)))
		}
		if !errors.Is(err, errTooLarge) {
			return err
		}
	}
	if err := l.store.fetch(ctx, l.Repo, []string{l.Commit}, []string{"deepen 1", fmt.Sprint("filter blob:limit=", MaxFile+1)}, l.take); err != nil {
		return err
	}
	for id := range l.wanted { // the pack was whole, so the filter kept these out
		l.found(id, nil, oversized)
	}
	return nil
}

func (l *load) take(o packed) error {
	if o.kind != plumbing.BlobObject || !l.wanted[o.id] {
		return nil
	}
	switch l.bytes += int64(len(o.data)); {
	case l.bytes > l.store.budget && l.caller.Err() != nil:
		return l.caller.Err()
	case l.bytes > maxSearched:
		return errHugeSearch
	case Binary(o.data):
		l.found(o.id, nil, binaryFile)
	default:
		l.found(o.id, o.data, 0)
	}
	return nil
}

func (l *load) found(id string, text []byte, why unsearched) {
	if why == 0 {
		l.keep(id, text)
	} else {
		l.store.cache.Set(keyOf(l.Repo, "unsearched", id), why)
	}
	delete(l.wanted, id)
	if l.files.Add(1); l.caller.Err() == nil {
		l.visit(id, text, why)
	}
}

// weigh returns the least that the blobs, whose ids are sorted, come to. Only the API knows sizes,
// and it takes long over each page of a large tree, so it is asked for a few.
func (s Snapshot) weigh(ctx context.Context, ids []string) (bytes int64) {
	const most = 5000
	counted, seen := map[string]bool{}, 0
	for e, err := range s.store.listed(ctx, s.Revision) {
		if seen++; err != nil || seen > most {
			break
		}
		if _, wanted := slices.BinarySearch(ids, e.SHA); wanted && e.Size <= MaxFile && !counted[e.SHA] {
			bytes, counted[e.SHA] = bytes+e.Size, true
		}
	}
	return bytes
}
