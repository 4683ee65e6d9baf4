package snapshot

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// MaxFile is the size of the largest file that is read or searched.
const MaxFile = 32 << 20

var errTooLarge = fmt.Errorf("over the limit of %d MiB for one file", MaxFile>>20)

// A format is the hash that a repository names its objects by.
type format struct {
	name string
	new  func() hash.Hash
}

func formatOf(id string) format {
	if len(id) == 2*sha256.Size {
		return format{"sha256", sha256.New}
	}
	return format{"sha1", sha1.New}
}

func (f format) id(kind plumbing.ObjectType, data []byte) string {
	h := f.new()
	fmt.Fprintf(h, "%s %d\x00", kind, len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// Holds reports whether the entry's contents are data.
func (e Entry) Holds(data []byte) bool { return formatOf(e.ID).id(plumbing.BlobObject, data) == e.ID }

// packed is an object from a pack. Its id is computed here, so it cannot pass for another.
type packed struct {
	kind plumbing.ObjectType
	id   string
	data []byte
}

// readPack visits the objects of a pack as they arrive, in memory that does not grow with the pack.
// It stops at an object over [MaxFile].
func readPack(r io.Reader, f format, visit func(packed) error) error {
	var seen spool
	defer seen.Close()
	p := pack{seen: &seen, recent: map[int64]packed{}}
	scanner := packfile.NewScanner(io.TeeReader(r, &seen))
	_, count, err := scanner.Header()
	if err != nil {
		return broken(err)
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return broken(err)
		}
		o, err := p.read(scanner, header)
		if err != nil {
			return broken(err)
		}
		o.id = f.id(o.kind, o.data)
		if err := visit(o); err != nil {
			return err
		}
	}
	return nil
}

func broken(err error) error {
	if errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("the forge's copy of the repository did not arrive whole; try again: %w", err)
}

// A pack resolves deltas, which refer to earlier objects by their offset.
type pack struct {
	seen       *spool
	again      *packfile.Scanner // over seen
	recent     map[int64]packed
	order      []int64
	recentSize int
}

func (p *pack) read(scanner *packfile.Scanner, h *packfile.ObjectHeader) (packed, error) {
	if h.Length > MaxFile {
		return packed{}, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, h.Length))
	// Hiding the buffer's ReadFrom keeps it from growing past the object's size.
	if _, _, err := scanner.NextObject(struct{ io.Writer }{data}); err != nil {
		return packed{}, err
	}
	o := packed{kind: h.Type, data: data.Bytes()}
	if h.Type == plumbing.OFSDeltaObject {
		if resultSize(o.data) > MaxFile {
			return packed{}, errTooLarge
		}
		base, err := p.at(h.OffsetReference)
		if err != nil {
			return packed{}, err
		}
		o.kind = base.kind
		if o.data, err = packfile.PatchDelta(base.data, o.data); err != nil {
			return packed{}, err
		}
	}
	p.keep(h.Offset, o)
	return o, nil
}

// resultSize reads the second of the two sizes that a delta starts with.
func resultSize(delta []byte) uint64 {
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return size
}

func (p *pack) at(offset int64) (packed, error) {
	if o, ok := p.recent[offset]; ok {
		return o, nil
	}
	if p.again == nil {
		p.again = packfile.NewScanner(io.NewSectionReader(p.seen, 0, math.MaxInt64))
	}
	header, err := p.again.SeekObjectHeader(offset)
	if err != nil {
		return packed{}, err
	}
	return p.read(p.again, header)
}

// keep holds on to the last few objects: git sends a delta soon after its base.
func (p *pack) keep(offset int64, o packed) {
	const most = 8 << 20
	p.recent[offset], p.order, p.recentSize = o, append(p.order, offset), p.recentSize+len(o.data)
	for p.recentSize > most && len(p.order) > 1 {
		p.recentSize -= len(p.recent[p.order[0]].data)
		delete(p.recent, p.order[0])
		p.order = p.order[1:]
	}
}
