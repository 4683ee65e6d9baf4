package snapshot

import (
	"bufio"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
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
	in := bufio.NewReaderSize(io.TeeReader(r, &seen), 64<<10)
	var header struct{ Magic, Version, Count uint32 }
	if err := binary.Read(in, binary.BigEndian, &header); err != nil || header.Magic != 'P'<<24|'A'<<16|'C'<<8|'K' {
		return broken(cmp.Or(err, errCorrupt))
	}
	for range header.Count {
		o, err := p.read(in, seen.size-int64(in.Buffered()))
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

var errCorrupt = errors.New("it is not a pack that git would write")

func broken(err error) error {
	if errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("the forge's copy of the repository did not arrive whole; try again: %w", err)
}

// A pack resolves deltas, which refer to earlier objects by their offset. go-git's own scanner
// takes twice as long, for checksums and copies that it makes byte by byte.
type pack struct {
	seen       *spool
	inflater   io.ReadCloser
	recent     map[int64]packed
	order      []int64
	recentSize int
}

// read reads the object at offset, where in stands.
func (p *pack) read(in *bufio.Reader, offset int64) (packed, error) {
	head, err := binary.ReadUvarint(in) // the size, with the kind in bits 4 to 6
	o, size := packed{kind: plumbing.ObjectType(head >> 4 & 7)}, head>>7<<4|head&15
	var back int64
	if err == nil && o.kind == plumbing.OFSDeltaObject {
		back, err = gitbinary.ReadVariableWidthInt(in)
	}
	switch {
	case err != nil:
		return packed{}, err
	case size > MaxFile:
		return packed{}, errTooLarge
	case o.kind == plumbing.REFDeltaObject, o.kind == plumbing.OFSDeltaObject && (back <= 0 || back > offset):
		return packed{}, errCorrupt
	}
	if o.data, err = p.inflate(in, size); err == nil && back > 0 {
		o, err = p.patch(offset-back, o.data)
	}
	if err == nil {
		p.keep(offset, o)
	}
	return o, err
}

func (p *pack) inflate(in *bufio.Reader, size uint64) (_ []byte, err error) {
	if p.inflater == nil {
		p.inflater, err = zlib.NewReader(in)
	} else {
		err = p.inflater.(zlib.Resetter).Reset(in, nil)
	}
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(p.inflater, data); err != nil {
		return nil, err
	}
	if extra, err := io.Copy(io.Discard, p.inflater); err != nil || extra > 0 { // the checksum comes last
		return nil, cmp.Or(err, errCorrupt)
	}
	return data, nil
}

func (p *pack) patch(base int64, delta []byte) (o packed, err error) {
	if resultSize(delta) > MaxFile {
		return packed{}, errTooLarge
	}
	o, ok := p.recent[base]
	if !ok {
		o, err = p.read(bufio.NewReader(io.NewSectionReader(p.seen, base, p.seen.size-base)), base)
	}
	if err == nil {
		o.data, err = packfile.PatchDelta(o.data, delta)
	}
	return o, err
}

// resultSize reads the second of the two sizes that a delta starts with.
func resultSize(delta []byte) uint64 {
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return size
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
