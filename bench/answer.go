package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// An answer is the text of each reply that one side gave to one question.
type answer []string

// holds checks that every fact is in the answer, as text or inside JSON.
func (a answer) holds(facts []string) error { return a.holdsSome(len(facts), facts) }

// holdsSome checks that at least n of the facts are in the answer.
func (a answer) holdsSome(n int, facts []string) error {
	var text strings.Builder
	for _, reply := range a {
		var value any
		if json.Unmarshal([]byte(reply), &value) != nil {
			value = reply
		}
		writeStrings(&text, value)
	}
	spare := len(facts) - n
	for _, fact := range facts {
		if strings.Contains(text.String(), fact) {
			continue
		}
		if spare--; spare < 0 {
			return fmt.Errorf("wrong answer: no %.60q in %.160q", fact, a.text())
		}
	}
	return nil
}

// writeStrings writes each string in a JSON value, and decodes a file that is
// given as the forge's API gives it.
func writeStrings(text *strings.Builder, value any) {
	switch v := value.(type) {
	case string:
		text.WriteString(v + "\n")
	case []any:
		for _, item := range v {
			writeStrings(text, item)
		}
	case map[string]any:
		if content, ok := v["content"].(string); ok && v["encoding"] == "base64" {
			decoded, _ := base64.StdEncoding.DecodeString(content) // What does not decode holds no fact.
			v["content"] = string(decoded)
		}
		for _, field := range v {
			writeStrings(text, field)
		}
	}
}

func (a answer) text() string { return strings.Join(a, "\n") }
