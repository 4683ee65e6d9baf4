//go:build forgejo

package tools_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A swagger is a Swagger 2 description of an API.
type swagger struct {
	Paths       map[string]map[string]operation
	Definitions map[string]*schema
	Responses   map[string]response
}

type operation struct {
	Parameters []parameter
	Responses  map[string]response
}

type parameter struct {
	Name, In string
	Required bool
	Enum     []string
	Items    struct{ Enum []string }
	Schema   *schema
}

type response struct {
	Ref    string `json:"$ref"`
	Schema *schema
}

type schema struct {
	Ref            string `json:"$ref"`
	Type           string
	Enum, Required []string
	Items          *schema
	Properties     map[string]*schema
}

// A mismatch is one way in which a message departs from the description.
type mismatch struct {
	kind  mismatchKind
	where string // a route, "route ?parameter" or "Definition.field"
}

type mismatchKind string

const (
	noRoute  mismatchKind = "no such route"
	unknown  mismatchKind = "unknown"
	missing  mismatchKind = "required but not sent"
	badValue mismatchKind = "wrong type or value"
	noReply  mismatchKind = "no reply is described"
)

var (
	placeholder = regexp.MustCompile(`\\\{\w+\\\}`)
	withSlashes = regexp.MustCompile(`\\\{(filepath|ref|branch|archive|basehead)\\\}$`)
)

// fits reports whether a path is one of a route's.
func fits(route, path string) bool {
	pattern := withSlashes.ReplaceAllString(regexp.QuoteMeta(route), ".*")
	return regexp.MustCompile("^" + placeholder.ReplaceAllString(pattern, "[^/]+") + "/?$").MatchString(path)
}

// route finds the operation whose route spells out most of the path.
func (s *swagger) route(method, path string) (name string, op operation) {
	best := -1
	for _, route := range slices.Sorted(maps.Keys(s.Paths)) {
		candidate, ok := s.Paths[route][strings.ToLower(method)]
		spelled := len(placeholder.ReplaceAllString(regexp.QuoteMeta(route), ""))
		if ok && spelled > best && fits(route, path) {
			best, name, op = spelled, method+" "+route, candidate
		}
	}
	return name, op
}

// checkRequest holds a query, and a JSON body if there is one, against an operation.
func (s *swagger) checkRequest(route string, op operation, query url.Values, body []byte) (found []mismatch) {
	for name := range query {
		if !slices.ContainsFunc(op.Parameters, func(p parameter) bool { return p.In == "query" && p.Name == name }) {
			found = append(found, mismatch{unknown, route + " ?" + name})
		}
	}
	for _, p := range op.Parameters {
		switch where, allowed := route+" ?"+p.Name, slices.Concat(p.Enum, p.Items.Enum); {
		case p.In == "body" && len(body) > 0:
			walk{s, true, &found}.prune(p.Schema, route, body)
		case p.In == "body" && p.Required:
			found = append(found, mismatch{missing, route + " body"})
		case p.In != "query":
		case p.Required && !query.Has(p.Name):
			found = append(found, mismatch{missing, where})
		case allowed != nil:
			for _, value := range query[p.Name] {
				if value != "" && !slices.Contains(allowed, value) {
					found = append(found, mismatch{badValue, where + "=" + value})
				}
			}
		}
	}
	if len(body) > 0 && !slices.ContainsFunc(op.Parameters, func(p parameter) bool { return p.In == "body" }) {
		found = append(found, mismatch{unknown, route + " body"})
	}
	return found
}

// pruneReply returns a successful reply without the fields that the description lacks.
func (s *swagger) pruneReply(route string, op operation, body []byte) (pruned []byte, found []mismatch) {
	for _, status := range []string{"200", "201", "202"} {
		r := op.Responses[status]
		if described := cmp.Or(r.Schema, s.Responses[path.Base(r.Ref)].Schema); described != nil {
			pruned = walk{s, false, &found}.prune(described, route, body)
			return pruned, found
		}
	}
	return body, []mismatch{{noReply, route}}
}

// A walk goes through one message.
type walk struct {
	*swagger
	request bool
	found   *[]mismatch
}

func (w walk) note(kind mismatchKind, where string) {
	*w.found = append(*w.found, mismatch{kind, where})
}

func (w walk) prune(s *schema, where string, value json.RawMessage) json.RawMessage {
	name := where
	if s.Ref != "" {
		name = path.Base(s.Ref)
		s = w.Definitions[name]
	}
	value = bytes.TrimSpace(value)
	switch kind := typeOf(value); {
	case kind == "null" || s.Type == "":
	case kind != strings.Replace(s.Type, "number", "integer", 1):
		w.note(badValue, fmt.Sprintf("%s is %s", where, kind))
	case kind == "array":
		items := decoded[[]json.RawMessage](value)
		for i := range items {
			items[i] = w.prune(s.Items, where, items[i])
		}
		return must(json.Marshal(items))
	case s.Properties != nil:
		return must(json.Marshal(w.pruneFields(s, name, decoded[map[string]json.RawMessage](value))))
	case w.request && s.Enum != nil && !isZero(value) && !slices.Contains(s.Enum, decoded[string](value)):
		w.note(badValue, where+"="+decoded[string](value))
	}
	return value
}

func (w walk) pruneFields(s *schema, name string, fields map[string]json.RawMessage) map[string]json.RawMessage {
	for _, field := range s.Required {
		if w.request && typeOf(fields[field]) == "null" {
			w.note(missing, name+"."+field)
		}
	}
	properties := map[string]*schema{} // Go reads JSON names in any letter case
	for field, described := range s.Properties {
		properties[strings.ToLower(field)] = described
	}
	for field, value := range fields {
		if described, ok := properties[strings.ToLower(field)]; ok {
			fields[field] = w.prune(described, name+"."+field, value)
			continue
		}
		// The SDK sends every field, set or not.
		if delete(fields, field); !w.request || !isZero(value) {
			w.note(unknown, name+"."+field)
		}
	}
	return fields
}

func typeOf(value json.RawMessage) string {
	if len(value) == 0 {
		return "null"
	}
	types := map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}
	return cmp.Or(types[value[0]], "integer")
}

func isZero(value json.RawMessage) bool {
	return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, string(value))
}

func decoded[T any](data []byte) (v T) {
	if err := json.Unmarshal(data, &v); err != nil {
		panic(err)
	}
	return v
}
