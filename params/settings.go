package params

import (
	"fmt"
	"slices"
	"strings"
)

// Source is a kind of place where parameters are set. The texts are part of the plugin protocol.
type Source string

// The sources, strongest first.
const (
	SourceOverride    Source = "override" // the site's mca-params-override.conf
	SourceCommandLine Source = "command_line"
	SourceEnvironment Source = "environment"
	SourceTune        Source = "tune"
	SourceFile        Source = "file" // the user's file, the site's, or one of mca_base_param_files
	SourceDefault     Source = ""
)

// Origin is the place where a value was set. The zero Origin is the built-in default.
type Origin struct {
	Source Source `json:"source,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// String gives "default", "command line", "environment", or the kind of file with its path and line.
func (o Origin) String() string {
	switch o.Source {
	case SourceDefault:
		return "default"
	case SourceCommandLine:
		return "command line"
	case SourceFile:
		return fmt.Sprintf("file %s:%d", o.File, o.Line)
	case SourceOverride, SourceTune:
		return fmt.Sprintf("%s file %s:%d", o.Source, o.File, o.Line)
	}
	return string(o.Source)
}

// Setting is one assignment, as the user wrote it.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Origin Origin `json:"origin,omitzero"`
}

// String gives name, value and origin.
func (s Setting) String() string { return fmt.Sprintf("%s = %q (%s)", s.Name, s.Value, s.Origin) }

// File is a parameter file that [Load] looked for.
type File struct {
	Path   string `json:"path"`
	Source Source `json:"source"`
	Found  bool   `json:"found"`

	OpenMPI bool `json:"open_mpi,omitempty"` // it is one of those that Open MPI reads
}

// Settings holds every assignment from every source. It is plain data, which encoding/json
// carries between processes. The zero Settings sets nothing.
type Settings struct {
	Entries []Setting `json:"entries,omitempty"` // strongest first
	Exports []Setting `json:"exports,omitempty"` // environment variables for the ranks, strongest first
	Files   []File    `json:"files,omitempty"`   // strongest first
	Notes   []string  `json:"notes,omitempty"`   // warnings from loading, which Check reports
	BinDir  string    `json:"bin_dir,omitempty"` // where gomca's commands are installed, if known
}

// Of returns settings as if each pair of name and value had been given with --mca. It suits tests.
func Of(pairs ...string) Settings { return Settings{}.With(pairs...) }

// With returns a copy in which each pair of name and value beats every source but the override file.
func (s Settings) With(pairs ...string) Settings {
	s.Entries = slices.Clone(s.Entries)
	top := len(s.from(SourceOverride))
	for pair := range slices.Chunk(pairs, 2) {
		s.Entries = slices.Insert(s.Entries, top, Setting{pair[0], pair[1], Origin{Source: SourceCommandLine}})
	}
	return s
}

func (s Settings) from(source Source) []Setting {
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e Setting) bool { return e.Origin.Source != source })
}

// Lookup returns the assignments to a fully named parameter, under any of its names.
// The first is in force and overrides the others.
func (s Settings) Lookup(spec Spec) []Setting {
	var found []Setting
	names := spec.names()
	for _, e := range s.Entries {
		if slices.ContainsFunc(names, func(name string) bool { return key(name) == key(e.Name) }) {
			found = append(found, e)
		}
	}
	return found
}

// key is the form in which names are compared: in lower case and without Open MPI's project prefix.
func key(name string) string {
	name = strings.ToLower(name)
	for _, project := range [...]string{"opal_", "ompi_", "oshmem_"} {
		if short, ok := strings.CutPrefix(name, project); ok {
			return short
		}
	}
	return name
}

// Scope returns the settings as one component sees them: Scope("btl_sm", "btl_vader") reads
// eager_limit from btl_sm_eager_limit or btl_vader_eager_limit. Scope("") reads full names.
func (s Settings) Scope(prefix string, aliases ...string) Values {
	return Values{settings: s, prefix: prefix, aliases: aliases}
}

// Values is the settings seen through a prefix. The zero Values gives every default.
type Values struct {
	settings Settings
	prefix   string
	aliases  []string
	inherits *Values // answers for what is not set under the prefix
}

// Inherit returns values that fall back on another prefix, with its aliases. A component
// that others may wrap calls it with its own prefix, so that what is set for it holds under
// a wrapper too. A setting under the wrapper's name wins, except over the site's override file.
func (v Values) Inherit(prefix string, aliases ...string) Values {
	inherited := v.settings.Scope(prefix, aliases...)
	if v.inherits != nil {
		inherited = v.inherits.Inherit(prefix, aliases...)
	}
	v.inherits = &inherited
	return v
}

// Settings returns all the settings, whatever their prefix.
func (v Values) Settings() Settings { return v.settings }

// Name returns the full name of a parameter, for a message that tells the user what to set.
func (v Values) Name(d Decl) string { return d.Spec().Qualify(v.inForce(d.Spec()).prefix).Name }

// Text returns the value in force, plainly spelt, for a caller that lacks its type.
func (v Values) Text(d Decl) string {
	spec := d.Spec()
	if s, ok := v.lookup(spec); ok {
		if text, err := spec.Normalize(s.Value); err == nil {
			return text
		}
	}
	text, _ := spec.Normalize(spec.Default) // empty for a path whose ~ cannot be expanded
	return text
}

func (v Values) lookup(local Spec) (Setting, bool) { return v.inForce(local).lookupOwn(local) }

// inForce returns the values, v or those that it inherits, that decide a parameter.
func (v Values) inForce(local Spec) Values {
	if v.inherits == nil {
		return v
	}
	own, isSet := v.lookupOwn(local)
	other := v.inherits.inForce(local)
	inherited, isInherited := other.lookupOwn(local)
	overrides := inherited.Origin.Source == SourceOverride && own.Origin.Source != SourceOverride
	if isInherited && (!isSet || overrides) {
		return other
	}
	return v
}

func (v Values) lookupOwn(local Spec) (Setting, bool) {
	found := v.settings.Lookup(local.Qualify(v.prefix, v.aliases...))
	if len(found) == 0 {
		return Setting{}, false
	}
	return found[0], true
}
