package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Load describes the plugin at path, whatever its file is called. The result is
// a component of its framework, each Open of which starts a process. It suits
// tests; programs find plugins by themselves.
func Load(path string) (mca.Component, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	settings, err := params.Load(params.Sources{})
	if err != nil {
		return nil, err
	}
	plugins := newSupervisor(settings, os.Environ(), new(shm.Arena))
	description, err := plugins.Describe(path)
	if err != nil {
		return nil, err
	}
	return proxyFor(supervisor.Executable{Description: description, Path: path, Supervisor: plugins})
}

// proxyFor checks a plugin's description, and returns the component that stands for it.
func proxyFor(e supervisor.Executable) (mca.Component, error) {
	f, err := Lookup(e.Framework)
	faults := []error{err}
	for _, decl := range e.Decls() {
		faults = append(faults, decl.Spec().Validate())
	}
	if e.RingVersion != ring.Version {
		faults = append(faults, fmt.Errorf("it has version %d of the ring layout, and gomca %s has version %d: rebuild it with this release",
			e.RingVersion, mca.Version, ring.Version))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, refusal(e.Path, err)
	}
	return f.Proxy(e), nil
}

func refusal(path string, why error) error { return fmt.Errorf("plugin %s is refused: %w", path, why) }
