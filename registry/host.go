package registry

import (
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/params"
)

// host is what the plugins of one rank, or of one command, have in common.
type host struct {
	timeout time.Duration
	environ []string
	arena   *shm.Arena // the rank's, which its relays map

	mu      sync.Mutex
	warm    map[string]func() (*process, error) // started ahead of need, by path
	polling []*remote
}

func newHost(settings params.Settings, environ []string, arena *shm.Arena) *host {
	return &host{
		timeout: pluginTimeout.Get(settings.Scope("")), environ: pluginEnviron(environ), arena: arena,
		warm: map[string]func() (*process, error){},
	}
}

// warmUp begins to start a plugin that is about to be opened.
func (h *host) warmUp(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.warm[path] == nil {
		start := sync.OnceValues(func() (*process, error) { return h.start(path) })
		h.warm[path] = start
		go start() //nolint:errcheck // take gets the outcome
	}
}

// take returns a process of a plugin that nobody has opened.
func (h *host) take(path string) (*process, error) {
	h.warmUp(path)
	h.mu.Lock()
	start := h.warm[path]
	delete(h.warm, path)
	h.mu.Unlock()
	if start == nil { // another goroutine took it
		return h.start(path)
	}
	return start()
}

// coolDown stops the plugins that were started and then not needed.
func (h *host) coolDown() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, start := range h.warm {
		if p, err := start(); err == nil {
			p.stop()
		}
	}
	clear(h.warm)
}

// pace tells the plugins that poll how to wait.
func (h *host) pace(options progress.Options) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.polling {
		done := r.limit("Pace", patienceInUse)
		_, _ = r.rpc.Pace(r.life, &wire.Waiting{SpinNs: int64(options.Spin), Crowded: options.Crowded}) // watch reports a failure
		done()
	}
}

func (h *host) stopped() (names []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.polling {
		if states, _ := activity(r.group.Pid()); strings.ContainsAny(states, "Tt") {
			names = append(names, filepath.Base(r.path))
		}
	}
	return names
}
