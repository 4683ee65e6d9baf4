package excerpt

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Prices are in bytes of budget.
const (
	token     = 3
	numbering = 4 * token // a line's number and its end
	maxShown  = 300       // the most that one line may cost
)

// fit takes lines from the front while the budget lasts and returns them in log order.
func fit(lines []Line, budget int) []Line {
	var shown []Line
	for _, line := range lines {
		room := min(budget-numbering, maxShown)
		end, price := afford(line.Text, room)
		if end < len(line.Text) {
			if room < maxShown/4 {
				break
			}
			end, _ = afford(line.Text, room-3*token)
			line.Text, price = line.Text[:end]+ellipsis, room
		}
		shown, budget = append(shown, line), budget-numbering-price
	}
	slices.SortFunc(shown, func(a, b Line) int { return a.Number - b.Number })
	return shown
}

// afford returns how many bytes of text room pays for, and their price: their length,
// or more where a tokenizer will find few words, as in hashes, paths and symbols.
func afford(text string, room int) (end, price int) {
	var before rune
	dense, consonants := 0, 0
	for i, r := range text {
		consonants++
		if !unicode.IsLetter(r) || strings.ContainsRune("aeiouyAEIOUY", r) {
			consonants = 0
		}
		switch {
		case r >= utf8.RuneSelf:
			dense += token * (utf8.RuneLen(r) - 1)
		case r == ' ', r == before && !isWordy(r) && !unicode.IsControl(r):
		case unicode.IsDigit(r) && before == ' ':
			dense += 2 * token
		case unicode.IsDigit(r) && unicode.IsDigit(before), unicode.IsUpper(r) && unicode.IsUpper(before):
			dense += token - 1
		case unicode.IsLower(r) && unicode.IsLetter(before) && consonants < 3:
		default:
			dense += token
		}
		before = r
		next := i + utf8.RuneLen(r)
		if max(next, dense) > room {
			break
		}
		end, price = next, max(next, dense)
	}
	return end, price
}
