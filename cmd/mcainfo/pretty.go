package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// pretty prints ompi_info's layout: a right-aligned label, then text.
type pretty struct {
	w     io.Writer
	width int // 0 means never to wrap
	color bool
}

const (
	labelWidth  = 24
	indent      = labelWidth + len(": ")
	minWrapping = 30 // narrower text is harder to read than the terminal's own wrapping
)

// style is an ANSI attribute.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// line prints text under a label, or as more of the line before if the label is empty.
func (p pretty) line(label string, s style, text string) {
	if room := p.width - indent; room >= minWrapping {
		text = wordwrap.WrapString(text, uint(room))
	}
	if label != "" {
		label += ": "
	}
	for line := range strings.SplitSeq(text, "\n") {
		if p.color && s != plain {
			line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
		}
		fmt.Fprintf(p.w, "%*s%s\n", indent, label, line)
		label = ""
	}
}

func (p pretty) report(r report) {
	if r.Version != "" {
		p.line("Package", plain, "gomca")
		p.line("gomca", plain, r.Version)
	}
	for _, facts := range [][]fact{r.Paths, r.Config} {
		for _, f := range facts {
			p.line(f.label, plain, f.Value)
		}
	}
	for _, dir := range r.ComponentPath {
		p.line("Plugin directory", plain, dir)
	}
	for _, f := range r.Files {
		label := map[params.Source]string{params.SourceOverride: "Override", params.SourceTune: "Tune", params.SourceFile: "Parameter"}[f.Source]
		p.line(label+" file", plain, f.Path+choose(f.Found, " (read)", " (absent)"))
	}
	for _, c := range r.Components {
		p.component(c)
	}
	p.failures(r.Failed)
	p.parameters(r.Parameters, r.aboveLevel)
	for _, e := range r.Exports {
		p.line("Exported to ranks", plain, e.String())
	}
	for _, e := range r.Ignored {
		p.line("No effect in gomca", plain, e.String())
	}
	for i, line := range r.Map {
		p.line(choose(i == 0, "Map", ""), plain, line)
	}
	for _, v := range r.Selection {
		p.verdict(v)
	}
}

func (p pretty) component(c component) {
	model, api, own := c.versions()
	p.line("MCA "+c.Framework, bold, fmt.Sprintf("%s (MCA v%s, API v%s, Component v%s)", c.Name, model, api, own))
	details := fmt.Sprintf("priority: %d, placement: %s, data path: %s", c.Priority, c.Placement, c.DataPath)
	if len(c.Aliases) > 0 {
		details += ", aliases: " + strings.Join(c.Aliases, ", ")
	}
	p.line("", plain, details+choose(c.Excluded, ", excluded", ""))
	if c.Protocol != 0 {
		p.line("", plain, fmt.Sprintf("plugin: %s (protocol %d%s)", c.Executable, c.Protocol, choose(c.DataPath == registry.PathLinked, ", not used", "")))
	}
	for _, path := range c.Shadows {
		p.line("", plain, "shadows: "+path)
	}
}

func (p pretty) failures(failed []component) {
	if failed != nil && len(failed) == 0 {
		p.line("Failed plugins", plain, "none")
	}
	for _, c := range failed {
		p.line("Failed plugin", red, fmt.Sprintf("%s/%s: %s", c.Framework, c.Name, c.Error))
	}
}

func (p pretty) parameters(list []parameter, aboveLevel int) {
	previous := ""
	for _, param := range list {
		label := fmt.Sprintf("MCA %s%s %s", choose(param.Excluded, "(-) ", ""), param.Framework, param.Component)
		if label != previous {
			p.line(label, plain, strings.Repeat("-", 51))
		}
		p.parameter(label, param)
		previous = label
	}
	if aboveLevel > 0 {
		p.line("Not shown", plain, fmt.Sprintf("%d at higher levels; add --level %d", aboveLevel, params.MaxLevel))
	} else if list != nil && len(list) == 0 {
		p.line("Parameters", plain, "none")
	}
}

func (p pretty) parameter(label string, param parameter) {
	audience := []string{"user", "tuner", "dev"}[(param.Level-1)/3] + "/" + []string{"basic", "detail", "all"}[(param.Level-1)%3]
	text := fmt.Sprintf(`parameter "%s" (current value: "%s", data source: %s, level: %d %s, type: %s`,
		param.Name, param.shownValue(), source(param.Origin), param.Level, audience, param.typeName())
	if len(param.Synonyms) > 0 {
		text += ", synonyms: " + strings.Join(param.Synonyms, ", ")
	}
	emphasis := bold
	if param.isSet() {
		emphasis = yellow
	}
	p.line(label, emphasis, text+")")
	if param.Help != "" {
		p.line("", plain, param.Help)
	}
	if words := param.Words(); len(words) > 0 && param.Kind != params.KindBool || param.Min != "" || param.Kind == params.KindDuration {
		p.line("", plain, "Valid values: "+param.Allowed())
	}
	if param.Error != "" {
		p.line("", red, "Bad value: "+param.Error)
	}
	if param.Origin.Source == params.SourceOverride {
		p.line("", plain, "Locked by the site's override file")
	}
	for _, s := range param.Overrides {
		p.line("", plain, "Overrides: "+s.String())
	}
	if param.isSet() {
		p.line("", plain, fmt.Sprintf("Default: %q", param.Default))
	}
}

func (p pretty) verdict(v verdict) {
	label := v.Framework + "/" + v.Name
	if !v.Selected {
		p.line(label, plain, "lost: "+v.Reason)
		return
	}
	p.line(label, green, fmt.Sprintf("selected (priority %d, %s): %s", v.Priority, v.DataPath, v.Reason))
	if v.Executable != "" {
		p.line("", plain, "plugin: "+v.Executable)
	}
}
