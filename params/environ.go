package params

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// EnvPrefix starts the name of an environment variable that sets a parameter.
	EnvPrefix = "OMPI_MCA_"
	// EnvSettings is the variable in which a launcher hands its [Settings] on, as JSON.
	EnvSettings = "GOMCA_SETTINGS"

	maxEncoded = 120 << 10 // Linux refuses a variable of 128 KiB
)

// Environ returns the NAME=value pairs to append to a child's environment, so that its [Load]
// finds these settings with their origins. It includes [Settings.Exports].
func (s Settings) Environ() []string {
	vars := environment{}
	for _, e := range slices.Backward(s.Exports) {
		vars[e.Name] = e.Value
	}
	maps.Copy(vars, s.variables())
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		environ = append(environ, name+"="+vars[name])
	}
	return append(environ, EnvSettings+"="+s.encode())
}

func (s Settings) encode() string {
	text, _ := json.Marshal(s) // strings and numbers cannot fail
	return string(text)
}

// variables gives the environment's own entries and, as mpirun does, a variable for each --mca.
func (s Settings) variables() environment {
	vars := environment{}
	for _, e := range slices.Backward(s.Entries) {
		if e.Origin.isVariable() {
			vars[EnvPrefix+e.Name] = e.Value
		}
	}
	return vars
}

func (o Origin) isVariable() bool {
	return o.Source == SourceCommandLine || o.Source == SourceEnvironment
}

// environment is a process's variables by name.
type environment map[string]string

func parseEnviron(environ []string) environment {
	env := environment{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}

// inherited returns the settings that a launcher handed on, if any.
func (env environment) inherited() (parent Settings, ok bool, err error) {
	text := env[EnvSettings]
	if text == "" {
		return Settings{}, false, nil
	}
	if err := json.Unmarshal([]byte(text), &parent); err != nil {
		return Settings{}, false, fmt.Errorf("%s is damaged (%w); only mcarun should set it", EnvSettings, err)
	}
	return parent, true, nil
}

// settings returns the parent's --mca and environment entries under those variables that were set
// since, as by a wrapper script round one rank. A variable that was unset takes its entries with it.
func (env environment) settings(parent Settings) []Setting {
	var entries []Setting
	handed := parent.variables()
	variables := slices.Sorted(maps.Keys(env))
	for _, variable := range variables {
		name, ok := cutEnvPrefix(variable)
		if _, twin := env[EnvPrefix+name]; !ok || twin && variable != EnvPrefix+name {
			continue // of two spellings of the prefix, the usual one counts
		}
		if old, was := handed[variable]; !was || old != env[variable] {
			entries = append(entries, Setting{name, env[variable], Origin{Source: SourceEnvironment}})
		}
	}
	for _, e := range parent.Entries {
		_, kept := env[EnvPrefix+e.Name]
		droppedByShells := strings.ContainsAny(e.Name, "-.")
		if e.Origin.isVariable() && (kept || droppedByShells) {
			entries = append(entries, e)
		}
	}
	return append(entries, env.launcherSettings(variables)...)
}

func cutEnvPrefix(name string) (string, bool) {
	if n := len(EnvPrefix); len(name) > n && strings.EqualFold(name[:n], EnvPrefix) {
		return name[n:], true
	}
	return name, false
}

// export resolves the operand of -x: NAME=value, NAME, or PREFIX*. An unset NAME gives nothing.
func (env environment) export(operand string, origin Origin) []Setting {
	if name, value, ok := strings.Cut(operand, "="); ok {
		return []Setting{{name, value, origin}}
	}
	prefix, wild := strings.CutSuffix(operand, "*")
	var exports []Setting
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name != EnvSettings && (name == operand || wild && strings.HasPrefix(name, prefix)) {
			exports = append(exports, Setting{name, env[name], origin})
		}
	}
	return exports
}
