// Package fabrics lists the ways to run a job over UCX, libfabric and uGNI, for
// every suite of tests. Importing it links the components that the build tags allow.
//
// By default the lists are short. GOMCA_TEST_FABRICS=all makes them whole, and =vendors
// makes them those of psm3 and of the strict provider.
// GOMCA_TEST_FABRIC_LIBRARIES=DIR takes the libraries from another directory.
package fabrics

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/components/btl/ugni"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
)

// Loopback keeps both libraries on this host's loopback device.
var Loopback = []string{"UCX_NET_DEVICES=lo", "FI_TCP_IFACE=lo", "FI_NET_IFACE=lo", "FI_UDP_IFACE=lo", "FI_SOCKETS_IFACE=lo"}

// peers is where .ci/install puts other MPIs, which bring other releases of the libraries.
var peers = cmp.Or(os.Getenv("PEERS"), filepath.Join(os.Getenv("HOME"), ".cache/gomca-peers"))

// Peer returns the directory of another MPI's libraries, or skips the test.
func Peer(t testing.TB, name string) string {
	dir := filepath.Join(peers, name, "lib")
	if _, err := os.Stat(dir); err != nil {
		jobtest.Skip(t, "%v: .ci/install installs it", err)
	}
	return dir
}

// Fabric is a component with its settings.
type Fabric struct {
	Name      string
	Component mca.Component
	tag       string
	library   string
	settings  string                    // NAME=value, for the component's parameters and for variables
	provider  func(testing.TB) []string // the variables that bring a provider from elsewhere
	quick     uses
	vendor    uses // as quick, for GOMCA_TEST_FABRICS=vendors
}

// uses are the places where a fabric is tried by default.
type uses uint8

const (
	inKit uses = 1 << iota
	linked
	relayed
)

var all = []Fabric{{
	Name: "btl-ugni", Component: ugni.Component, settings: "faults=overrun=0.2,recoverable=0.2,smsg=0.1", quick: inKit | linked,
}}

// Whole reports that the long tests are wanted too.
func Whole() bool { return os.Getenv("GOMCA_TEST_FABRICS") == "all" }

// Vendors reports that the providers of fabric hardware are wanted, and no others.
func Vendors() bool { return os.Getenv("GOMCA_TEST_FABRICS") == "vendors" }

func choose(use uses, frameworks ...string) []Fabric {
	return slices.DeleteFunc(slices.Clone(all), func(f Fabric) bool {
		wanted := f.quick
		if Vendors() {
			wanted = f.vendor
		}
		return !slices.Contains(frameworks, f.Component.Info().Framework) || wanted&use == 0 && !Whole()
	})
}

// ForKits returns the fabrics to give to the conformance kits.
func ForKits() []Fabric { return choose(inKit, "pml", "btl", "spml", "osc") }

// Named returns a fabric, or skips the test if its build tag is not set.
func Named(t testing.TB, name string) Fabric {
	i := slices.IndexFunc(all, func(f Fabric) bool { return f.Name == name })
	if i < 0 {
		jobtest.Skip(t, "%s needs its C library and its build tag, which make sets", name)
	}
	return all[i]
}

// Tags are the build tags that are set, and "fabrics".
func Tags() string {
	tags := []string{"fabrics"}
	for _, f := range all {
		if f.tag != "" && !slices.Contains(tags, f.tag) {
			tags = append(tags, f.tag)
		}
	}
	return strings.Join(tags, ",")
}

// Prefix begins the names of the component's parameters.
func (f Fabric) Prefix() string {
	return f.Component.Info().Framework + "_" + f.Component.Info().Name + "_"
}

// Library is the name or path of the C library under test.
func (f Fabric) Library() string {
	if filepath.IsAbs(f.library) {
		return f.library
	}
	return filepath.Join(os.Getenv("GOMCA_TEST_FABRIC_LIBRARIES"), f.library)
}

// Settings returns the component's parameters, as pairs, and the variables.
func (f Fabric) Settings(t testing.TB) (pairs, env []string) {
	env = slices.Clone(Loopback)
	if f.library != "" {
		pairs = []string{f.Prefix() + "library", f.Library()}
	}
	if f.provider != nil {
		env = append(env, f.provider(t)...)
	}
	for _, setting := range strings.Fields(f.settings) {
		if name, value, _ := strings.Cut(setting, "="); name == strings.ToUpper(name) {
			env = append(env, setting)
		} else {
			pairs = append(pairs, f.Prefix()+name, value)
		}
	}
	return pairs, env
}

// Run is a fabric in one placement.
type Run struct {
	Fabric
	Relayed bool
}

// Runs returns the fabrics of those frameworks, linked and relayed.
func Runs(frameworks ...string) (runs []Run) {
	for _, f := range choose(linked, frameworks...) {
		runs = append(runs, Run{f, false})
	}
	for _, f := range choose(relayed, frameworks...) {
		runs = append(runs, Run{f, true})
	}
	return runs
}

func (r Run) String() string { return r.Name + "-" + r.Path() }

// Path is what the report calls the placement.
func (r Run) Path() string {
	if r.Relayed {
		return "relay"
	}
	return "linked"
}

// Env returns the variables that make a job use the run, with the plugin built if it needs one.
func (r Run) Env(t testing.TB) []string {
	info := r.Component.Info()
	pairs, env := r.Settings(t)
	pairs = append(pairs, info.Framework, info.Name)
	if r.Relayed {
		plugin := jobtest.Toolchain{Tags: Tags()}.Build(t, "plugins/mca_"+info.Framework+"_"+info.Name)
		pairs = append(pairs, r.Prefix()+"placement", "plugin", "mca_base_component_path", filepath.Dir(plugin))
	} else {
		pairs = append(pairs, r.Prefix()+"placement", "linked")
	}
	for pair := range slices.Chunk(pairs, 2) {
		env = append(env, "OMPI_MCA_"+pair[0]+"="+pair[1])
	}
	return env
}
