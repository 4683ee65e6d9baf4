package tools_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

// flatten lists arguments with the fields of their items.
func flatten(params []toolkit.Param) (all []toolkit.Param) {
	for _, p := range params {
		all = append(append(all, p), flatten(p.Fields)...)
	}
	return all
}

func TestEverySchemaIsFlat(t *testing.T) {
	// A flatSchema has one type and no other keyword: decoding refuses the rest.
	type flatSchema struct {
		Type, Description string
		Enum, Required    []string
		Items             *flatSchema
		Properties        map[string]flatSchema
	}
	for _, tool := range tools.All() {
		d := json.NewDecoder(bytes.NewReader(must(json.Marshal(tool.Schema()))))
		d.DisallowUnknownFields()
		var s flatSchema
		if err := d.Decode(&s); err != nil || s.Type != "object" {
			t.Errorf("%s: type %q, %v", tool.Name, s.Type, err)
		}
		if len(s.Properties) != len(tool.Params()) {
			t.Errorf("%s declares an argument twice", tool.Name)
		}
	}
}

func TestEveryBodyThatIsWrittenIsSigned(t *testing.T) {
	for _, tool := range tools.All() {
		for _, p := range flatten(tool.Params()) {
			prose := slices.Contains([]string{"body", "comment"}, p.Name) && !is[toolkit.Body](p) && !is[toolkit.Remark](p)
			if !tool.ReadOnly && (prose || p.Name == "message" && !is[toolkit.Message](p)) {
				t.Errorf("%s: %s is a %v, which nothing signs", tool.Name, p.Name, p.GoType())
			}
		}
	}
}

func TestDescriptionsNameOnlyWhatExists(t *testing.T) {
	known, texts := map[string]bool{"pull_request": true /* a webhook's event */}, []string{tools.Instructions}
	for _, tool := range tools.All() {
		if known[tool.Name] {
			t.Errorf("%s is taken", tool.Name)
		}
		known[tool.Name], texts = true, append(texts, tool.Description)
		for _, p := range flatten(tool.Params()) {
			texts = append(texts, p.Doc)
			for _, name := range append([]string{p.Name}, p.Enum...) {
				known[name] = true
			}
		}
	}
	snakeCase := regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b`)
	for _, text := range texts {
		for _, name := range snakeCase.FindAllString(text, -1) {
			if !known[name] {
				t.Errorf("%s is no tool or argument, in %q", name, text)
			}
		}
	}
}
