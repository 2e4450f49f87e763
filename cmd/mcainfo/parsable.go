package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// parsable prints the lines of ompi_info --parsable. What ompi_info lacks has keys that begin
// with "gomca:", so that a script which takes every "mca:" line meets nothing new.
type parsable struct{ w io.Writer }

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// raw prints a line whose value is never quoted.
func (p parsable) raw(key, value string) { fmt.Fprintf(p.w, "%s:%s\n", key, oneLine.Replace(value)) }

func (p parsable) line(key, value string) {
	p.raw(key, quoteColons(strings.ReplaceAll(value, `"`, `\"`)))
}

func quoteColons(value string) string {
	if strings.Contains(value, ":") {
		return `"` + value + `"`
	}
	return value
}

func (p parsable) report(r report) {
	if r.Version != "" {
		p.line("package", "gomca")
		p.line("ompi:version:full", r.Version)
		p.line("ident", r.Version)
	}
	for _, f := range r.Paths {
		p.line("path:"+f.Name, f.Value)
	}
	for _, f := range r.Config {
		p.line("config:"+f.Name, f.Value)
	}
	for _, dir := range r.ComponentPath {
		p.line("gomca:component_path", dir)
	}
	for _, f := range r.Files {
		p.line(fmt.Sprintf("gomca:file:%s:%s", f.Source, choose(f.Found, "read", "absent")), f.Path)
	}
	for _, c := range r.Components {
		p.component(c)
	}
	for _, c := range r.Failed {
		p.line(fmt.Sprintf("mca:%s:%s:failed", c.Framework, c.Name), c.Error)
	}
	for _, param := range r.Parameters {
		p.parameter(param)
	}
	for _, e := range r.Exports {
		p.line("gomca:export:"+e.Name, e.Value)
	}
	for _, v := range r.Selection {
		p.line(fmt.Sprintf("gomca:selection:%s:%s:%s", v.Framework, v.Name, choose(v.Selected, "selected", "lost")), v.Reason)
	}
}

// versions gives ompi_info's three: of the component model, the framework's interface and the component.
func (c component) versions() (model, api, own string) {
	return mca.Version, mca.Version, cmp.Or(c.Version, "0.0.0")
}

func (p parsable) component(c component) {
	key := fmt.Sprintf("mca:%s:%s:version", c.Framework, c.Name)
	model, api, own := c.versions()
	p.line(key, "mca:"+model)
	p.line(key, "api:"+api)
	p.line(key, "component:"+own)

	key = fmt.Sprintf("gomca:component:%s:%s:", c.Framework, c.Name)
	p.line(key+"placement", c.Placement)
	p.line(key+"data_path", string(c.DataPath))
	if c.Executable != "" {
		p.line(key+"executable", c.Executable)
	}
	if c.Protocol != 0 {
		p.line(key+"protocol", strconv.Itoa(c.Protocol))
	}
}

// parameter prints the parameter and then, as ompi_info does, each synonym as one of its own,
// but for those that come from an alias of the component.
func (p parsable) parameter(param parameter) {
	for _, name := range append([]string{param.Name}, param.Synonyms...) {
		if param.Component != base && !strings.HasPrefix(name, param.Framework+"_"+param.Component+"_") {
			continue
		}
		key := fmt.Sprintf("mca:%s:%s:param:%s:", param.Framework, param.Component, name)
		p.raw(key+"value", quoteColons(param.shownValue()))
		p.raw(key+"source", source(param.Origin))
		p.raw(key+"status", choose(param.Origin.Source == params.SourceOverride, "read-only", "writeable"))
		p.raw(key+"level", strconv.Itoa(param.Level))
		if param.Help != "" {
			p.raw(key+"help", param.Help)
		}
		for _, choice := range param.Enumerate() {
			p.raw(fmt.Sprint(key, "enumerator:value:", choice.Number), choice.Word)
		}
		p.raw(key+"deprecated", "no")
		p.raw(key+"type", param.typeName())
		if name == param.Name {
			for _, synonym := range param.Synonyms {
				p.raw(key+"synonym:name", synonym)
			}
		} else {
			p.raw(key+"synonym_of:name", param.Name)
		}
		p.raw(key+"disabled", strconv.FormatBool(param.Excluded))
	}
	for _, s := range param.Overrides {
		p.raw("gomca:param:"+param.Name+":overrides", s.String())
	}
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
