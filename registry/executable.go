package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// executable is a plugin that has been described.
type executable struct {
	*wire.Description
	host *host
	path string
}

// Load describes the plugin at path, whatever its file is called. The result is
// a component of its framework, such as a btl.Component, each Open of which
// starts a process. It suits tests; programs find plugins by themselves.
func Load(path string) (mca.Component, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	settings, err := params.Load(params.Sources{})
	if err != nil {
		return nil, err
	}
	h := newHost(settings, os.Environ(), new(shm.Arena))
	d, err := h.describe(path)
	if err != nil {
		return nil, err
	}
	return executable{d, h, path}.component()
}

func (h *host) describe(path string) (*wire.Description, error) {
	p, err := h.start(path)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	defer p.limit("Describe", 1)()
	d, err := p.rpc.Describe(p.life, &wire.Empty{})
	if err != nil && !errors.Is(err, mca.ErrPlugin) {
		err = p.broke(fmt.Errorf("it cannot describe itself: %w", err))
	}
	return d, err
}

// component checks the description, and gives the component that it stands for.
func (e executable) component() (mca.Component, error) {
	var faults []error
	for _, decl := range e.Decls() {
		faults = append(faults, decl.Spec().Validate())
	}
	if e.RingVersion != ring.Version {
		faults = append(faults, fmt.Errorf("it has version %d of the ring layout, and gomca %s has version %d: rebuild it with this release",
			e.RingVersion, mca.Version, ring.Version))
	}
	remote := remotes[e.Framework]
	if remote == nil {
		faults = append(faults, fmt.Errorf("gomca %s has no framework %q", mca.Version, e.Framework))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("plugin %s is refused: %w", e.path, err)
	}
	return remote(e), nil
}

// remotes makes, for each framework, the component whose Open starts a plugin.
var remotes = map[string]func(executable) mca.Component{
	"btl":  remoteBTL,
	"pml":  remotePML,
	"spml": remoteSPML,
}
