package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// base is the component of a parameter that belongs to a whole framework.
const base = "base"

// parameter is a spec with its owner and the value in force.
type parameter struct {
	Framework string `json:"framework"`
	Component string `json:"component"`
	params.Spec
	Value     string           `json:"value"`
	Origin    params.Origin    `json:"origin,omitzero"`
	Overrides []params.Setting `json:"overrides,omitempty"`
	Excluded  bool             `json:"excluded"`
	Error     string           `json:"error,omitempty"`
}

// parameters lists every parameter by framework, with a framework's own before its components'.
func parameters(settings params.Settings, catalog *registry.Catalog) []parameter {
	var list []parameter
	for _, spec := range slices.Concat(catalog.Params, params.BaseSpecs()) {
		framework, _, _ := strings.Cut(spec.Name, "_")
		list = append(list, evaluate(parameter{Framework: framework, Component: base, Spec: spec}, settings))
	}
	byName := func(a, b *registry.Component) int { return cmp.Compare(a.Name, b.Name) }
	for _, c := range slices.SortedFunc(slices.Values(catalog.Components), byName) {
		if c.DataPath == "" {
			continue
		}
		for _, spec := range c.Specs {
			list = append(list, evaluate(parameter{Framework: c.Framework, Component: c.Name, Spec: spec, Excluded: !catalog.Allowed(c)}, settings))
		}
	}
	slices.SortStableFunc(list, func(a, b parameter) int { return cmp.Compare(a.sortKey(), b.sortKey()) })
	return list
}

// sortKey puts the parameters of the whole system first.
func (p parameter) sortKey() string {
	if p.Framework == "mca" {
		return ""
	}
	return p.Framework
}

func evaluate(p parameter, settings params.Settings) parameter {
	p.Value = p.Default
	if found := settings.Lookup(p.Spec); len(found) > 0 {
		p.Value, p.Origin, p.Overrides = found[0].Value, found[0].Origin, found[1:]
	}
	if plain, err := p.Normalize(p.Value); err != nil {
		p.Error = err.Error()
	} else {
		p.Value = plain
	}
	return p
}

func (p parameter) isSet() bool { return p.Origin.Source != params.SourceDefault }

// shownValue is the value as ompi_info prints it: a number that has a name goes by its name.
func (p parameter) shownValue() string {
	if p.Kind == params.KindVerbosity {
		for _, choice := range p.Enumerate() {
			if strconv.Itoa(choice.Number) == p.Value {
				return choice.Word
			}
		}
	}
	return p.Value
}

// typeName is the type that Open MPI gives a parameter of this kind.
func (p parameter) typeName() string {
	switch p.Kind {
	case params.KindInt, params.KindEnum, params.KindVerbosity:
		return "int"
	case params.KindSize:
		return "size_t"
	case params.KindBool:
		return "bool"
	case params.KindFloat:
		return "double"
	}
	return "string"
}

// source is the origin in ompi_info's words, for which every kind of file is "file".
func source(o params.Origin) string {
	if o.File != "" {
		return fmt.Sprintf("file (%s:%d)", o.File, o.Line)
	}
	return o.String()
}

// resolveScopes refuses a --param that names nothing, and adds the components that it names by an alias.
// One framework's alias may be another's name, as sm is.
func resolveScopes(scopes []scope, every []parameter, catalog *registry.Catalog) ([]scope, error) {
	var aliased []scope
	for _, s := range scopes {
		before := len(aliased)
		for _, c := range catalog.Components {
			if s.hasFramework(c.Framework) && slices.Contains(c.Aliases, s.component) {
				aliased = append(aliased, scope{c.Framework, c.Name})
			}
		}
		if len(aliased) > before {
			continue
		}
		frameworks, components := []string{all}, []string{all}
		for _, p := range every {
			frameworks = append(frameworks, p.Framework)
			if s.hasFramework(p.Framework) && !slices.Contains(components, p.Component) {
				components = append(components, p.Component)
			}
		}
		if !slices.Contains(frameworks, s.framework) {
			return nil, notOneOf("--param", s.framework, slices.Compact(frameworks))
		}
		if !slices.Contains(components, s.component) {
			return nil, notOneOf("--param "+s.framework, s.component, components)
		}
	}
	return append(scopes, aliased...), nil
}

func (s scope) hasFramework(name string) bool { return s.framework == all || s.framework == name }

func (o *options) inScope(framework, component string) bool {
	return slices.ContainsFunc(o.scopes, func(s scope) bool {
		return s.hasFramework(framework) && (s.component == all || s.component == component)
	})
}

// filter returns the parameters that the flags ask for, and how many more a higher level would show.
func (o *options) filter(every []parameter) (shown []parameter, aboveLevel int) {
	shown = []parameter{}
	words := strings.Fields(strings.ToLower(strings.Join(o.search, " ")))
	for _, p := range every {
		text := strings.ToLower(fmt.Sprint(p.Name, p.Synonyms, p.Help))
		switch {
		case len(o.scopes) > 0 && !o.all && !o.inScope(p.Framework, p.Component),
			o.changed && !p.isSet(),
			o.selectedOnly && p.Excluded,
			o.typeName != "" && o.typeName != p.typeName(),
			slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }):
		case p.Level > o.level:
			aboveLevel++
		default:
			shown = append(shown, p)
		}
	}
	return shown, aboveLevel
}
