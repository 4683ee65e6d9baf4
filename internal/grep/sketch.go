package grep

import (
	"encoding/binary"
	"slices"
)

// A Sketch knows of most runs of four bytes that a text lacks them, letter case aside. It takes a
// sixteenth of the text's size, and spares a search from reading most texts at all.
type Sketch []uint64

const gram = 4

// SketchSize is how many bytes the sketch of so many takes.
func SketchSize(bytes int) int { return (bytes/128 + 1) * 8 }

// NewSketch takes about as long as ten searches of the text.
func NewSketch(text []byte) Sketch {
	s := make(Sketch, SketchSize(len(text))/8)
	for ; len(text) >= gram; text = text[1:] {
		word, bit := s.place(text)
		s[word] |= bit
	}
	return s
}

func (s Sketch) place(run []byte) (word, bit uint64) {
	hash := uint64(binary.LittleEndian.Uint32(run)|0x20202020) * 0x9e3779b97f4a7c15
	return hash >> 32 * uint64(len(s)) >> 32, 1 << (hash >> 26 & 63)
}

func (s Sketch) mayHold(n needle) bool {
	for text := n.text; len(text) >= gram; text = text[1:] {
		if word, bit := s.place(text); s[word]&bit == 0 {
			return false
		}
	}
	return true
}

// MayMatch is false only if no line of the sketched text matches.
func (p *Pattern) MayMatch(s Sketch) bool {
	return !slices.ContainsFunc(p.required, func(choice []needle) bool { return !slices.ContainsFunc(choice, s.mayHold) })
}
