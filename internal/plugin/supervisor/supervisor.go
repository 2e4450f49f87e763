// Package supervisor is the rank's side of its plugin processes, whatever their
// framework. It starts them, limits the time of each call, explains their deaths,
// and ends them. No other package starts a plugin.
package supervisor

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Supervisor runs the plugins of one rank, or of one command. Any goroutine may use it.
type Supervisor struct {
	timeout time.Duration
	environ []string
	arena   *shm.Arena

	mu         sync.Mutex
	prestarted map[string]func() (*Process, error) // by path; each waits for the handshake
	relays     []*Module
}

// New returns a supervisor whose plugins have timeout to start or to answer, and
// inherit what they may of environ. Those that relay map the arena.
func New(timeout time.Duration, environ []string, arena *shm.Arena) *Supervisor {
	return &Supervisor{
		timeout:    timeout,
		environ:    pluginEnviron(environ),
		arena:      arena,
		prestarted: map[string]func() (*Process, error){},
	}
}

// Arena is the rank's memory that relays map.
func (s *Supervisor) Arena() *shm.Arena { return s.arena }

// Prestart begins to start a plugin that is about to be opened, so that several
// can start at once.
func (s *Supervisor) Prestart(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prestarted[path] != nil {
		return
	}
	start := sync.OnceValues(func() (*Process, error) { return s.start(path) })
	s.prestarted[path] = start
	go start() //nolint:errcheck // acquire gets the outcome
}

// acquire returns a process of a plugin that nobody has opened.
func (s *Supervisor) acquire(path string) (*Process, error) {
	s.mu.Lock()
	start := s.prestarted[path]
	delete(s.prestarted, path)
	s.mu.Unlock()
	if start == nil {
		return s.start(path)
	}
	return start()
}

// StopUnused stops the plugins that were prestarted and then not opened.
func (s *Supervisor) StopUnused() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, start := range s.prestarted {
		if p, err := start(); err == nil {
			p.stop()
		}
	}
	clear(s.prestarted)
}

func (s *Supervisor) addRelay(m *Module) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relays = append(s.relays, m)
}

func (s *Supervisor) liveRelays() []*Module {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.relays), func(m *Module) bool { return m.Life.Err() != nil })
}

// Pace tells the plugins that relay how to wait.
func (s *Supervisor) Pace(options progress.Options) {
	waiting := &wire.Waiting{SpinNs: int64(options.Spin), Crowded: options.Crowded}
	for _, m := range s.liveRelays() {
		_, _ = Call(m.Process, "Pace", m.component.Pace, waiting) // Watch reports a failure
	}
}

// Stopped names the plugins that relay, and that a signal or a debugger has stopped.
func (s *Supervisor) Stopped() []string {
	var names []string
	for _, m := range s.liveRelays() {
		states, _ := activity(m.group.Pid())
		if strings.ContainsAny(states, "Tt") {
			names = append(names, filepath.Base(m.Path))
		}
	}
	return names
}
