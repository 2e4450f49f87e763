package supervisor

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// Describe starts the plugin at path, asks it about itself, and stops it.
func (s *Supervisor) Describe(path string) (*wire.Description, error) {
	p, err := s.start(path)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	defer p.Limit("Describe", TimeoutSetup)()
	description, err := p.component.Describe(p.Life, &wire.Empty{})
	if err != nil && !errors.Is(err, mca.ErrPlugin) {
		return nil, p.Broke(fmt.Errorf("it cannot describe itself: %w", err))
	}
	return description, err
}

// Executable is a plugin that has been described. A framework's proxy makes a
// component of it.
type Executable struct {
	*wire.Description
	Path       string
	Supervisor *Supervisor
}

// Arena is the rank's memory that a relay maps.
func (e Executable) Arena() *shm.Arena { return e.Supervisor.arena }

// Addition adds to an Open request what one framework needs, such as descriptors.
type Addition = func(*Process, *wire.OpenRequest) error

// Open starts a process of the plugin, and opens its component.
func (e Executable) Open(env mca.Env, additions ...Addition) (*Module, error) {
	p, err := e.Supervisor.acquire(e.Path)
	if err != nil {
		return nil, err
	}
	opened, err := e.open(p, env, additions)
	if err != nil {
		p.stop()
		return nil, err
	}
	m := &Module{Process: p, opened: opened}
	env.Stats.Include(m.statistics)
	if e.Relays {
		e.Supervisor.addRelay(m)
	}
	return m, nil
}

func (e Executable) open(p *Process, env mca.Env, additions []Addition) (*wire.Opened, error) {
	settings := env.Params.Settings()
	request := &wire.OpenRequest{
		Rank:       int32(env.Rank),
		Size:       int32(env.Size),
		Requested:  env.Requested,
		Values:     e.resolve(settings),
		Settings:   wire.EncodeSettings(settings),
		LogLevel:   env.Log.GetLevel().String(),
		PatienceNs: int64(p.timeout * TimeoutCall),
	}
	for _, add := range additions {
		if err := add(p, request); err != nil {
			return nil, err
		}
	}
	p.output.passOn()
	defer p.Limit("Open", TimeoutSetup)()
	return p.component.Open(p.Life, request)
}

// resolve gives the value in force of each parameter, which spares a plugin in
// another language the reading of settings.
func (e Executable) resolve(settings params.Settings) map[string][]byte {
	values := e.Values(settings)
	resolved := map[string][]byte{}
	for _, decl := range e.Decls() {
		resolved[decl.Spec().Name] = []byte(values.Text(decl))
	}
	return resolved
}
