package toolkit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gitea-mcp/internal/forge"
)

// An object is arguments by name, none of them null.
type object map[string]json.RawMessage

func parseObject(raw json.RawMessage) (object, error) {
	var o object
	if raw = unwrap(raw, '{'); len(raw) > 0 && json.Unmarshal(raw, &o) != nil {
		return nil, errors.New("must be an object")
	}
	maps.DeleteFunc(o, func(_ string, v json.RawMessage) bool { return bytes.Equal(v, []byte("null")) })
	return o, nil
}

// take removes an argument and returns it.
func (o object) take(name string) json.RawMessage {
	value := o[name]
	delete(o, name)
	return value
}

// decode turns what a client sent into the tool's argument struct, with every rule applied.
// offset is where a cut result goes on.
func (c *call) decode(raw json.RawMessage) (in reflect.Value, offset int, _ error) {
	params := c.tool.params()
	args, err := parseObject(raw)
	if err != nil {
		return in, 0, fmt.Errorf("the arguments %w", err)
	}
	d := decoder{call: c}
	for alias, name := range map[string]string{"name": "repo", "index": "number"} {
		if declares(params, name) && !declares(params, alias) && args[alias] != nil {
			if value := args.take(alias); args[name] == nil {
				args[name] = value
			}
		}
	}
	if declares(params, "repo") {
		var owner Owner
		if err := d.argument(reflect.ValueOf(&owner).Elem(), Param{Name: "owner"}, args["owner"]); err != nil {
			return in, 0, err
		}
		only, _ := c.env.Owners.Only()
		d.owner = cmp.Or(string(owner), only)
		if !declares(params, "owner") {
			args.take("owner")
		}
	}
	if c.tool.ReadOnly && args["offset"] != nil {
		if err := d.argument(reflect.ValueOf(&offset).Elem(), offsetParam(), args.take("offset")); err != nil {
			return in, 0, err
		}
	}
	in = reflect.New(c.tool.args).Elem()
	if err := d.object(in, params, args); err != nil {
		return in, 0, err
	}
	if c, ok := in.Interface().(Checker); ok {
		return in, offset, c.Check()
	}
	return in, offset, nil
}

func declares(params []Param, name string) bool {
	return slices.ContainsFunc(params, func(p Param) bool { return p.Name == name })
}

type decoder struct {
	*call
	owner string // of a repository that is given by its bare name
}

func (d decoder) object(to reflect.Value, params []Param, args object) error {
	valid := func() string { return strings.Join(forge.Map(params, func(p Param) string { return p.Name }), ", ") }
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !declares(params, name) {
			return fmt.Errorf("unknown argument %q; valid: %s", name, cmp.Or(valid(), "none"))
		}
	}
	for _, p := range params {
		raw := args[p.Name]
		if p.blank(raw) {
			raw = nil
		}
		if raw == nil && p.Default != "" {
			raw = quote(p.Default)
		}
		field := to.FieldByIndex(p.index)
		if err := d.argument(field, p, raw); err != nil {
			return err
		}
		// A rule may have trimmed it to nothing, and to the forge an empty branch is the default one.
		if p.Required && (raw == nil || field.Kind() == reflect.String && field.Len() == 0) {
			return fmt.Errorf("%s is missing or empty; valid arguments: %s", p.Name, valid())
		}
	}
	return nil
}

// blank reports whether raw is an empty string where that cannot mean "clear it" or "no text".
func (p Param) blank(raw json.RawMessage) bool {
	kind := p.goType.Kind()
	mayBeEmpty := p.Enum == nil && (kind == reflect.Slice || p.Type == "string" && (kind == reflect.Pointer || kind == reflect.String && !p.Required))
	return !mayBeEmpty && string(raw) == `""`
}

func (d decoder) argument(to reflect.Value, p Param, raw json.RawMessage) error {
	if err := d.value(to, p, raw); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return nil
}

// value decodes raw, which is nil for an absent argument, and applies the rule of to's type.
func (d decoder) value(to reflect.Value, p Param, raw json.RawMessage) error {
	if raw != nil {
		if err := d.convert(to, p, raw); err != nil {
			return err
		}
	}
	if r, ok := to.Addr().Interface().(rule); ok {
		return r.admit(d.env)
	}
	return nil
}

func (d decoder) convert(to reflect.Value, p Param, raw json.RawMessage) error {
	switch kind := to.Kind(); {
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return d.value(to.Elem(), p, raw)
	case kind == reflect.Slice:
		return d.list(to, p, raw)
	case jsonType(to.Type()) != "object":
		return d.scalar(to, p, raw)
	}
	fields, err := parseObject(raw)
	if err != nil {
		return err
	}
	if to.Kind() == reflect.Struct {
		return d.object(to, p.Fields, fields)
	}
	to.Set(reflect.MakeMap(to.Type()))
	for name, raw := range fields {
		value := reflect.New(to.Type().Elem()).Elem()
		if err := d.argument(value, Param{Name: name}, raw); err != nil {
			return err
		}
		to.SetMapIndex(reflect.ValueOf(name), value)
	}
	return nil
}

func (d decoder) list(to reflect.Value, p Param, raw json.RawMessage) error {
	var items []json.RawMessage
	if json.Unmarshal(unwrap(raw, '['), &items) != nil && string(raw) != `""` {
		items = []json.RawMessage{raw}
	}
	if p.max > 0 && len(items) > p.max {
		return fmt.Errorf("%d items are over the limit of %d", len(items), p.max)
	}
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.value(to.Index(i), Param{Fields: p.Fields, Enum: p.Enum, Required: true}, item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

// unwrap returns the array or object that a client sent inside a string, or else raw itself.
func unwrap(raw json.RawMessage, opening byte) json.RawMessage {
	var text string
	if !bytes.HasPrefix(raw, []byte(`"`)) || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	if inner := bytes.TrimSpace([]byte(text)); len(inner) > 0 && inner[0] == opening && json.Valid(inner) {
		return inner
	}
	return raw
}

func quote(text string) json.RawMessage {
	raw, _ := json.Marshal(text) // a string always marshals
	return raw
}
