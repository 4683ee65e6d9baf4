package snapshot

import (
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line still overrides it
	m.Run()
}

// Names hold the bytes on either side of "/", where an order of paths can go wrong.
var paths = rapid.StringMatching(`a[.0]?(/a[.0]?){0,2}`)

func drawTree(t *rapid.T) (tree Tree, ids map[string]string) {
	ids = rapid.MapOf(paths, rapid.SampledFrom([]string{"1", "2"})).Draw(t, "files")
	for _, path := range slices.Sorted(maps.Keys(ids)) {
		tree = append(tree, Entry{path, ids[path], File})
	}
	return tree, ids
}

func TestUnderIsAllThatLiesBelowAFolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, _ := drawTree(t)
		dir := paths.Draw(t, "folder")
		want := slices.DeleteFunc(slices.Clone(tree), func(e Entry) bool { return !strings.HasPrefix(e.Path, dir+"/") })
		if got := tree.Under(dir); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestChangedIsEveryPathThatDiffers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, inA := drawTree(t)
		b, inB := drawTree(t)
		changed := a.Changed(b)
		for _, e := range slices.Concat(a, b) {
			if slices.Contains(changed, e.Path) == (inA[e.Path] == inB[e.Path]) {
				t.Fatalf("wrong about %s: %v", e.Path, changed)
			}
		}
	})
}

func TestAFewFoldersCannotFillMemory(t *testing.T) {
	f := flattener{idSize: 1, folders: map[string][]byte{"00": nil}}
	name := strings.Repeat("x", 4000)
	for i, id := range []string{"01", "02", "03", "04", "05", "06"} {
		f.folders[id] = []byte(strings.Repeat("40000 "+name+"\x00"+string(rune(i)), 20))
	}
	if err := f.walk("06", ""); !errors.Is(err, errHugeTree) {
		t.Error(err)
	}
}
