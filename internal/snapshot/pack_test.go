package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// gitPack has git itself pack files, and returns the pack and their ids.
func gitPack(t *testing.T, f format, files ...[]byte) (pack []byte, ids []string) {
	dir := t.TempDir()
	git := func(stdin []byte, args ...string) []byte {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "core.compression=0"}, args...)...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
		return out
	}
	git(nil, "init", "--bare", "--template=", "--object-format="+f.name)
	var list []byte
	for _, file := range files {
		list = append(list, git(file, "hash-object", "-w", "--stdin")...)
	}
	return git(list, "pack-objects", "--stdout", "--delta-base-offset"), strings.Fields(string(list))
}

// versions returns n files of which each differs from the one before in a little.
func versions(n, size int) (files [][]byte) {
	data := make([]byte, size)
	random := rand.NewChaCha8([32]byte{})
	_, _ = random.Read(data)
	for i := range n {
		_, _ = random.Read(data[i*size/n:][:size/n/4])
		files = append(files, bytes.Clone(data))
	}
	return files
}

func deltasIn(t *testing.T, pack []byte) (n int) {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, _ := scanner.Header()
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			t.Fatal(err)
		}
		if header.Type == plumbing.OFSDeltaObject {
			n++
		}
	}
	return n
}

func TestAPackGivesTheObjectsThatGitPutIn(t *testing.T) {
	for name, c := range map[string]struct {
		idSize int
		files  [][]byte
	}{
		"SHA-1":   {40, append(versions(8, 4000), nil)},
		"SHA-256": {64, versions(8, 4000)},
		"bases that have left memory for the spool": {40, versions(6, 5<<20)},
	} {
		t.Run(name, func(t *testing.T) {
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			f := formatOf(strings.Repeat("0", c.idSize))
			pack, ids := gitPack(t, f, c.files...)
			if deltasIn(t, pack) < 3 {
				t.Fatal("the pack has too few deltas to show anything")
			}
			seen := 0
			err := readPack(bytes.NewBuffer(pack), f, func(o packed) error {
				if i := slices.Index(ids, o.id); i < 0 || !bytes.Equal(o.data, c.files[i]) {
					return fmt.Errorf("%s is none of the files", o.id)
				}
				seen++
				return nil
			})
			if err != nil || seen != len(ids) {
				t.Errorf("%d of %d objects, %v", seen, len(ids), err)
			}
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("left on disk: %v", left)
			}
		})
	}
}

func TestAPackCutAnywhereIsAnError(t *testing.T) {
	f := formatOf("")
	pack, ids := gitPack(t, f, versions(3, 200)...)
	for size := range len(pack) - f.new().Size() {
		err := readPack(bytes.NewBuffer(pack[:size]), f, func(o packed) error {
			if !slices.Contains(ids, o.id) {
				t.Errorf("cut at %d: part of an object was handed on", size)
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), "did not arrive whole") {
			t.Fatalf("cut at %d of %d: %v", size, len(pack), err)
		}
	}
}

func TestAnObjectOverTheLimitIsNotRead(t *testing.T) {
	pack, _ := gitPack(t, formatOf(""), make([]byte, MaxFile+1))
	if err := readPack(bytes.NewBuffer(pack), formatOf(""), nil); !errors.Is(err, errTooLarge) {
		t.Error(err)
	}
}
