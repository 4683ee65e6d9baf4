package toolkit

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"gitea-mcp/internal/forge"
)

// A Param is one argument, declared by a field of the tool's argument struct and its tags:
//
//	json:"name"      required, unless it says omitempty
//	doc:"…"          for the model, which pays for it in every turn: only what the name does not say
//	enum:"a,b"       the values that it takes
//	default:"a"      its value when absent
//	max:"600"        the largest number, or the most items or characters
//
// A pointer or a slice is nil when absent, which is how an edit tells "leave it" from "clear it".
// The fields of an embedded struct without a tag count as the struct's own.
type Param struct {
	Name, Type, Doc, Default string
	Required                 bool
	Enum                     []string
	Fields                   []Param // of a list of objects

	goType reflect.Type
	index  []int
	max    int
}

// GoType is the type of the argument's value, or of its items: the one whose rule applies.
func (p Param) GoType() reflect.Type {
	if kind := p.goType.Kind(); kind == reflect.Pointer || kind == reflect.Slice {
		return p.goType.Elem()
	}
	return p.goType
}

// Params lists the tool's advertised arguments.
func (t Tool) Params() []Param {
	if t.long {
		return append(slices.Clone(t.params()), offsetParam())
	}
	return t.params()
}

func offsetParam() Param {
	return Param{Name: "offset", Type: "integer", goType: reflect.TypeFor[int]()}
}

// A jsonField is a field that has a name in JSON.
type jsonField struct {
	reflect.StructField
	name     string
	optional bool
}

func jsonFields(t reflect.Type) (fields []jsonField) {
	for _, f := range reflect.VisibleFields(t) {
		if tag, ok := f.Tag.Lookup("json"); ok {
			name, option, _ := strings.Cut(tag, ",")
			fields = append(fields, jsonField{f, name, option != ""})
		}
	}
	return fields
}

func paramsOf(t reflect.Type) (params []Param) {
	for _, f := range jsonFields(t) {
		p := Param{
			Name: f.name, Type: jsonType(f.Type), Required: !f.optional,
			Doc: f.Tag.Get("doc"), Default: f.Tag.Get("default"),
			goType: f.Type, index: f.Index,
		}
		p.max, _ = strconv.Atoi(f.Tag.Get("max"))
		if enum, ok := f.Tag.Lookup("enum"); ok {
			p.Enum = strings.Split(enum, ",")
		}
		if p.Type == "array" && jsonType(f.Type.Elem()) == "object" {
			p.Fields = paramsOf(f.Type.Elem())
		}
		params = append(params, p)
	}
	return params
}

func jsonType(t reflect.Type) string {
	if t == reflect.TypeFor[forge.Repo]() || t == reflect.TypeFor[time.Time]() {
		return "string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64:
		return "integer"
	case reflect.Slice:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	panic("toolkit: an argument cannot be of type " + t.String())
}

// Schema describes the arguments. It is flat, since several clients drop a tool whose schema has a
// reference, a choice of schemas or a list of types.
func (t Tool) Schema() *jsonschema.Schema { return objectSchema(t.Params()) }

func objectSchema(params []Param) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range params {
		s := &jsonschema.Schema{Type: p.Type, Description: p.Doc}
		if p.Fields != nil {
			s.Items = objectSchema(p.Fields)
		} else if p.Type == "array" {
			s.Items = &jsonschema.Schema{Type: jsonType(p.GoType())}
		}
		for _, value := range p.Enum {
			one := cmp.Or(s.Items, s)
			one.Enum = append(one.Enum, value)
		}
		object.Properties[p.Name] = s
		object.PropertyOrder = append(object.PropertyOrder, p.Name)
		if p.Required {
			object.Required = append(object.Required, p.Name)
		}
	}
	return object
}
