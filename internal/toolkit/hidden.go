package toolkit

import (
	"strings"
	"unicode"
)

// hidden is the kinds of text that a model reads and a person on the forge's pages does not.
type hidden int

const (
	htmlComment hidden = 1 << iota
	invisibleCharacters
)

func (h hidden) String() string {
	return [...]string{"", "html-comment", "invisible-characters", "html-comment,invisible-characters"}[h]
}

func hiddenIn(text string, markdown bool) (found hidden) {
	if markdown && strings.Contains(text, "<!--") {
		found = htmlComment
	}
	var last rune
	for i, r := range text {
		if r > unicode.MaxLatin1 || r == '\u00ad' {
			byteOrderMark := r == '\ufeff' && i == 0
			joinsEmoji := r == '\u200d' && unicode.In(last, unicode.So, unicode.Sk, unicode.Variation_Selector)
			smuggled := unicode.Is(unicode.Variation_Selector, r) && unicode.Is(unicode.Variation_Selector, last)
			if smuggled || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) && !byteOrderMark && !joinsEmoji {
				return found | invisibleCharacters
			}
		}
		last = r
	}
	return found
}
