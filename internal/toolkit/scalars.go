package toolkit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gitea-mcp/internal/forge"
)

// scalar returns a JSON string, number or boolean as text.
func scalar(raw json.RawMessage) (text string, ok bool) {
	if len(raw) == 0 || strings.ContainsRune("[{n", rune(raw[0])) {
		return "", false
	}
	if raw[0] != '"' {
		return string(raw), true
	}
	err := json.Unmarshal(raw, &text)
	return text, err == nil
}

func (d decoder) scalar(to reflect.Value, p Param, raw json.RawMessage) (err error) {
	text, ok := scalar(raw)
	if !ok {
		return fmt.Errorf("must be one %s", jsonType(to.Type()))
	}
	word := strings.TrimSpace(text)
	switch target := to.Addr().Interface().(type) {
	case *forge.Repo:
		if *target, err = d.env.Forge.ParseRepo(word, d.owner); err != nil {
			return err
		}
		if p.Name == "repo" {
			d.repo = target.String()
		}
		return d.env.Owners.Check(target.Owner)
	case *time.Time:
		*target, err = parseTime(word)
	case *bool:
		if *target, err = strconv.ParseBool(strings.ToLower(word)); err != nil {
			return fmt.Errorf("%.40q is not true or false", word)
		}
	case *int, *int64:
		var n int64
		n, err = p.parseInt(word)
		to.SetInt(n)
	default:
		text, err = p.parseString(text)
		to.SetString(text)
	}
	return err
}

func (p Param) parseInt(word string) (int64, error) {
	least, most := 0.0, float64(math.MaxInt32)
	if p.Required {
		least = 1
	}
	if p.max > 0 {
		most = float64(p.max)
	}
	n, err := strconv.ParseFloat(strings.TrimPrefix(word, "#"), 64) // some clients send 7.0
	switch {
	case err != nil || n != math.Trunc(n):
		return 0, fmt.Errorf("%.40q is not a whole number", word)
	case n < least:
		return 0, fmt.Errorf("%.40s is below %.0f", word, least)
	case n > most:
		return 0, fmt.Errorf("%.40s is over the limit of %.0f", word, most)
	}
	return int64(n), nil
}

func (p Param) parseString(text string) (string, error) {
	if p.max > 0 && utf8.RuneCountInString(text) > p.max {
		return "", fmt.Errorf("it is over the limit of %d characters", p.max)
	}
	if p.Enum == nil {
		return text, nil
	}
	i := slices.IndexFunc(p.Enum, func(value string) bool { return strings.EqualFold(value, strings.TrimSpace(text)) })
	if i < 0 {
		return "", fmt.Errorf("%.40q is not one of %s", text, strings.Join(p.Enum, ", "))
	}
	return p.Enum[i], nil
}

// parseTime reads a time without a zone as UTC, which is the zone of every result.
func parseTime(word string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, minute, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(word, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("must be a date or time such as 2026-03-31 or 2026-03-31T14:00:00Z")
}
