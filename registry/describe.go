package registry

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Describe lists the components that a program could use on this host, and asks
// every plugin about itself. A plugin that cannot be used is not an error here:
// its Component says why.
func Describe(settings params.Settings, linked Linked) *Catalog {
	cat := newCatalog(settings, linked, newHost(settings, os.Environ(), new(shm.Arena)), searchPath(settings))
	cat.cached = func() []*wire.KnownPlugin { return nil }
	cat.described = frameworks
	cat.learn(cat.Components)
	return cat
}

// Prepare is a launcher's check of a job on this host, before ranks start with
// environ. It describes the plugins that they may need, and returns a variable
// that spares them doing so, and printing the warnings.
func Prepare(settings params.Settings, linked Linked, environ []string) (variable string, warnings []string, err error) {
	cat := newCatalog(settings, linked, newHost(settings, environ, nil), searchPath(settings))
	cat.programUnknown = true
	cat.describe(frameworks...)
	warnings, err = cat.Check()
	return encodeKnown(&wire.Known{
		Plugins: cat.known, Directories: toBytes(cat.Path), GivenPath: givenPath(settings), Warnings: toBytes(warnings),
	}), warnings, err
}

func givenPath(settings params.Settings) [][]byte {
	if !componentPath.IsSet(settings.Scope("")) {
		return nil
	}
	return toBytes(append(componentPath.Get(settings.Scope("")), ""))
}

func toBytes(texts []string) (all [][]byte) {
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return all
}

// load makes a rank's catalog, with the help of what its launcher has found.
func (s *selection) load() error {
	inherited, path := inheritedKnown(), searchPath(s.Settings)
	if inherited.Directories != nil && slices.EqualFunc(inherited.GivenPath, givenPath(s.Settings), bytes.Equal) {
		path = nil // the launcher's working directory and installation are the ones that count
		for _, dir := range inherited.Directories {
			path = append(path, string(dir))
		}
	}
	s.catalog = newCatalog(s.Settings, s.Linked, newHost(s.Settings, os.Environ(), s.Arena), path)
	s.catalog.known, s.catalog.readOnly = inherited.Plugins, s.Rank != 0
	s.catalog.describe(pmlFramework, btlFramework)
	warnings, err := s.catalog.Check()
	for _, warning := range warnings {
		if s.Rank == 0 && !slices.ContainsFunc(inherited.Warnings, func(seen []byte) bool { return string(seen) == warning }) {
			fmt.Fprintln(os.Stderr, "gomca: warning:", warning)
		}
	}
	return err
}

// describe learns of those plugins of the frameworks that could run.
func (cat *Catalog) describe(fs ...*framework) {
	var wanted []*Component
	for _, f := range fs {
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

// learn describes the plugins of components, all at once.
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
			c.Err = fmt.Errorf("plugin %s is refused: %w", c.Path, err)
			continue
		}
		if answers[c] = findKnown(cat.known, c.Path, identity); answers[c] != nil {
			continue
		}
		k := findKnown(cat.cached(), c.Path, identity)
		if k == nil {
			k = &wire.KnownPlugin{Path: []byte(c.Path), Identity: identity}
			fresh = append(fresh, k)
			asking.Go(func() {
				d, err := cat.host.describe(c.Path)
				k.Description, k.Failure = d, mca.EncodeError(err)
			})
		}
		answers[c], cat.known = k, append(cat.known, k)
	}
	asking.Wait()
	if !cat.readOnly {
		remember(fresh)
	}
	for c, k := range answers {
		c.Err = c.adopt(k, cat.host)
	}
	for _, c := range components {
		c.settle(cat.settings)
	}
	cat.sort()
}

// adopt makes the described plugin one of the component's copies.
func (c *Component) adopt(k *wire.KnownPlugin, h *host) (err error) {
	d := k.Description
	if d == nil {
		return mca.DecodeError(k.Failure)
	}
	if d.Framework != c.Framework || d.Name != c.Name {
		return fmt.Errorf("plugin %s is refused: it holds %s/%s, so its file must be called mca_%[2]s_%[3]s", c.Path, d.Framework, d.Name)
	}
	if c.plugin, err = (executable{d, h, c.Path}).component(); err == nil {
		c.Protocol = wire.Version
	}
	return err
}
