package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// report is what the user asked to see, whatever the format. A part that was not asked for is nil.
// Its JSON form is documented, so fields may be added but never renamed.
type report struct {
	Version       string           `json:"version,omitzero"`
	Paths         []fact           `json:"paths,omitzero"`
	Config        []fact           `json:"config,omitzero"`
	ComponentPath []string         `json:"component_path,omitzero"`
	Files         []params.File    `json:"files,omitzero"`
	Components    []component      `json:"components,omitzero"`
	Failed        []component      `json:"failed,omitzero"`
	Parameters    []parameter      `json:"parameters,omitzero"`
	Exports       []params.Setting `json:"exports,omitzero"`
	Ignored       []params.Setting `json:"ignored,omitzero"`
	Map           []string         `json:"map,omitzero"`
	Selection     []verdict        `json:"selection,omitzero"`
	Warnings      []string         `json:"warnings,omitzero"`
	Errors        []string         `json:"errors,omitzero"`

	aboveLevel int // parameters that only their level hides
}

type fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	label string
}

type component struct {
	Framework  string            `json:"framework"`
	Name       string            `json:"name"`
	Aliases    []string          `json:"aliases,omitempty"`
	Version    string            `json:"version,omitempty"`
	Priority   int               `json:"priority"`
	Placement  string            `json:"placement"`
	DataPath   registry.DataPath `json:"data_path,omitempty"`
	Linked     bool              `json:"linked"`
	Executable string            `json:"executable,omitempty"`
	Protocol   int               `json:"protocol,omitempty"`
	Shadows    []string          `json:"shadows,omitempty"`
	Excluded   bool              `json:"excluded"`
	Error      string            `json:"error,omitempty"`
}

type verdict struct {
	Framework  string            `json:"framework"`
	Name       string            `json:"name"`
	Selected   bool              `json:"selected"`
	Priority   int               `json:"priority"`
	DataPath   registry.DataPath `json:"data_path,omitempty"`
	Executable string            `json:"executable,omitempty"`
	Reason     string            `json:"reason"` // why it lost, or whom it serves
}

func newReport(o *options, settings params.Settings, catalog *registry.Catalog) (r report, err error) {
	paths := o.paths
	if o.wantsOverview() {
		r.Version, r.ComponentPath = mca.Version, catalog.Path
		paths = append(paths, "prefix")
	}
	if o.all {
		paths = append(paths, all)
	}
	r.Paths, err = installedPaths(settings, paths)
	if err != nil {
		return r, err
	}
	r.Config = buildFacts(o)
	if o.wantsOverview() || o.files || o.changed {
		r.Files = append([]params.File{}, settings.Files...)
	}
	if o.changed {
		r.Exports = settings.Exports
		r.Ignored = settings.Unknown(slices.Concat(catalog.Specs(), params.BaseSpecs()))
	}
	if o.wantsParameters() {
		every := parameters(settings, catalog)
		var err error
		o.scopes, err = resolveScopes(o.scopes, every, catalog)
		if err != nil {
			return r, err
		}
		r.Parameters, r.aboveLevel = o.filter(every)
	}
	r.addComponents(o, catalog)
	return r, nil
}

func (r *report) addComponents(o *options, catalog *registry.Catalog) {
	if o.failed {
		r.Failed = []component{}
	}
	for _, c := range slices.Concat(catalog.Components, catalog.Unknown) {
		entry := component{
			Framework: c.Framework, Name: c.Name, Aliases: c.Aliases, Version: c.Version,
			Priority: c.Priority, Placement: c.Placement, DataPath: c.DataPath, Linked: c.Linked,
			Executable: c.Path, Protocol: c.Protocol, Shadows: c.Shadowed, Excluded: !catalog.Allowed(c),
		}
		if c.Err != nil {
			entry.Error = c.Err.Error()
			if o.failed || o.wantsOverview() {
				r.Failed = append(r.Failed, entry)
			}
		}
		// A script that finds a component's line takes it that the component works.
		if c.DataPath != "" && (o.wantsOverview() || o.inScope(c.Framework, c.Name)) {
			r.Components = append(r.Components, entry)
		}
	}
}

func explain(catalog *registry.Catalog, acrossHosts bool) ([]verdict, error) {
	outcome, err := stack.Explain(catalog, acrossHosts)
	verdicts := []verdict{}
	for _, v := range outcome {
		c := v.Component
		entry := verdict{Framework: c.Framework, Name: c.Name, Selected: v.Won, Priority: c.Priority, DataPath: c.DataPath, Reason: v.Reason}
		if c.DataPath != registry.PathLinked {
			entry.Executable = c.Path
		}
		if v.Won {
			entry.Reason = "serves " + v.Serves
		}
		if v.Detail != "" {
			entry.Reason += ", over " + v.Detail
		}
		verdicts = append(verdicts, entry)
	}
	return verdicts, err
}

// directories gives the directories of an installation, under ompi_info's names for them.
func directories(settings params.Settings) []fact {
	prefix := filepath.Dir(settings.BinDir)
	return []fact{
		{"prefix", prefix, "Prefix"},
		{"exec_prefix", prefix, "Exec_prefix"},
		{"bindir", settings.BinDir, "Bindir"},
		{"libdir", filepath.Join(prefix, "lib"), "Libdir"},
		{"incdir", filepath.Join(prefix, "include"), "Incdir"},
		{"mandir", filepath.Join(prefix, "share", "man"), "Mandir"},
		{"pkglibdir", settings.BinDir, "Pkglibdir"}, // where the installed plugins are
		{"pkgdatadir", filepath.Join(prefix, "share", "gomca"), "Pkgdatadir"},
		{"sysconfdir", settings.SiteDir(), "Sysconfdir"},
	}
}

func pathNames() []string {
	var names []string
	for _, dir := range directories(params.Settings{}) {
		names = append(names, dir.Name)
	}
	return names
}

func installedPaths(settings params.Settings, names []string) (paths []fact, err error) {
	known := append(pathNames(), all)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, notOneOf("--path", name, known)
		}
	}
	for _, dir := range directories(settings) {
		if slices.Contains(names, dir.Name) || slices.Contains(names, all) {
			paths = append(paths, dir)
		}
	}
	return paths, nil
}

func buildFacts(o *options) (facts []fact) {
	if o.wantsOverview() || o.config || o.arch {
		// Scripts match the GNU names.
		cpu := cmp.Or(map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH], runtime.GOARCH)
		facts = append(facts, fact{"arch", cpu + "-" + runtime.GOOS, "Configured architecture"})
	}
	if o.all || o.hostname {
		host, _ := os.Hostname() // left empty if the kernel has none
		facts = append(facts, fact{"host", host, "Host"})
	}
	if o.all || o.config {
		facts = append(facts, fact{"go", strings.TrimPrefix(runtime.Version(), "go"), "Go version"})
	}
	return facts
}
