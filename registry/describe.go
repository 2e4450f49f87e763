package registry

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Describe lists the components that a program could use on this host, and asks
// every plugin about itself. A plugin that cannot be used is not an error here:
// its Component says why.
func Describe(settings params.Settings, linked Linked) *Catalog {
	cat := newCatalog(settings, linked, newSupervisor(settings, os.Environ(), new(shm.Arena)), searchPath(settings))
	cat.cached = func() []*wire.KnownPlugin { return nil }
	cat.described = Frameworks()
	cat.learn(cat.Components)
	return cat
}

// Prepare is a launcher's check of a job on this host, before ranks start with
// environ. It describes the plugins that they may need, and returns a variable
// that spares them doing so, and printing the warnings.
func Prepare(settings params.Settings, linked Linked, environ []string) (variable string, warnings []string, err error) {
	cat := newCatalog(settings, linked, newSupervisor(settings, environ, nil), searchPath(settings))
	cat.programUnknown = true
	cat.describe(frameworks...)
	warnings, err = cat.Check()
	variable = encodeKnown(&wire.Known{
		Plugins:     cat.known,
		Directories: toBytes(cat.Path),
		GivenPath:   givenPath(settings),
		Warnings:    toBytes(warnings),
	})
	return variable, warnings, err
}

// givenPath is mca_base_component_path as it was set. An added entry tells an
// empty value from none.
func givenPath(settings params.Settings) [][]byte {
	values := settings.Scope("")
	if !componentPath.IsSet(values) {
		return nil
	}
	return toBytes(append(componentPath.Get(values), ""))
}

func toBytes(texts []string) (all [][]byte) {
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return all
}

func toStrings(all [][]byte) (texts []string) {
	for _, text := range all {
		texts = append(texts, string(text))
	}
	return texts
}

// describe learns of those plugins of the frameworks that could run, once.
func (cat *Catalog) describe(fs ...*Framework) {
	var wanted []*Component
	for _, f := range fs {
		if slices.Contains(cat.described, f) {
			continue
		}
		cat.described = append(cat.described, f)
		// A name that nothing has may be the alias of any plugin.
		aliased := len(cat.unknownNames(f)) > 0
		for _, c := range cat.of(f) {
			if (aliased || cat.Allowed(c)) && c.prefersPlugin() {
				wanted = append(wanted, c)
			}
		}
	}
	cat.learn(wanted)
}

// learn describes the plugins of components, all at once, and places the components.
func (cat *Catalog) learn(components []*Component) {
	var asking sync.WaitGroup
	var fresh []*wire.KnownPlugin
	answers := map[*Component]*wire.KnownPlugin{}
	for _, c := range components {
		if c.Path == "" {
			continue
		}
		identity, err := vet(c.Path)
		if err != nil {
			c.Err = refusal(c.Path, err)
			continue
		}
		known := cat.recall(c.Path, identity)
		if known == nil {
			known = &wire.KnownPlugin{Path: []byte(c.Path), Identity: identity}
			cat.known = append(cat.known, known)
			fresh = append(fresh, known)
			asking.Go(func() { cat.ask(known) })
		}
		answers[c] = known
	}
	asking.Wait()
	if !cat.readOnly {
		remember(fresh)
	}
	for c, known := range answers {
		c.Err = cat.adopt(c, known)
	}
	for _, c := range components {
		c.place(cat.settings)
	}
	cat.sort()
}

// recall returns what the launcher or the cache knows of a file, or nil.
func (cat *Catalog) recall(path, identity string) *wire.KnownPlugin {
	if known := findKnown(cat.known, path, identity); known != nil {
		return known
	}
	known := findKnown(cat.cached(), path, identity)
	if known != nil {
		cat.known = append(cat.known, known)
	}
	return known
}

func (cat *Catalog) ask(known *wire.KnownPlugin) {
	description, err := cat.plugins.Describe(string(known.Path))
	known.Description = description
	known.Failure = mca.EncodeError(err)
}

// adopt makes the described plugin one of the component's copies.
func (cat *Catalog) adopt(c *Component, known *wire.KnownPlugin) error {
	d := known.Description
	if d == nil {
		return mca.DecodeError(known.Failure)
	}
	if d.Framework != c.Framework || d.Name != c.Name {
		return refusal(c.Path, fmt.Errorf("it holds %s/%s, so its file must be called mca_%[1]s_%[2]s", d.Framework, d.Name))
	}
	proxy, err := proxyFor(supervisor.Executable{Description: d, Path: c.Path, Supervisor: cat.plugins})
	if err != nil {
		return err
	}
	c.plugin = proxy
	c.Protocol = wire.Version
	return nil
}
