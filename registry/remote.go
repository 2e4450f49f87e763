package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/wire"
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

// remote is the part of a plugin's open module that every framework has.
type remote struct {
	*process
	opened *wire.Opened
}

// open starts the plugin and opens its component, with what prepare adds.
func (e executable) open(env mca.Env, prepare func(*process, *wire.OpenRequest) error) (r *remote, err error) {
	p, err := e.host.take(e.path)
	if err != nil {
		return nil, err
	}
	settings := env.Params.Settings()
	request := &wire.OpenRequest{
		Rank: int32(env.Rank), Size: int32(env.Size), Requested: env.Requested, Values: e.values(settings),
		Settings: wire.EncodeSettings(settings), LogLevel: env.Log.GetLevel().String(), PatienceNs: int64(p.timeout * patienceInUse),
	}
	r = &remote{process: p}
	if err = prepare(p, request); err == nil {
		p.output.passOn()
		done := p.limit("Open", 1)
		r.opened, err = p.rpc.Open(p.life, request)
		done()
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	if e.Relays {
		e.host.mu.Lock()
		defer e.host.mu.Unlock()
		e.host.polling = append(e.host.polling, r)
	}
	return r, nil
}

// values spares a plugin in another language the reading of settings.
func (e executable) values(settings params.Settings) map[string][]byte {
	values := map[string][]byte{}
	for _, decl := range e.Decls() {
		values[decl.Spec().Name] = []byte(e.Values(settings).Text(decl))
	}
	return values
}

// Addr is what the module published.
func (r *remote) Addr() string { return string(r.opened.Addr) }

// String is what the module says of itself.
func (r *remote) String() string { return r.opened.Detail }

// watch gives the plugin's events to handle, and returns the cause of its end.
func (r *remote) watch(handle func(*wire.Event) error) error {
	events, err := r.rpc.Watch(r.life, &wire.Empty{})
	for err == nil {
		var event *wire.Event
		if event, err = events.Recv(); err != nil {
			break
		}
		switch failure := mca.DecodeError(event.GetFailure()); {
		case errors.Is(failure, mca.ErrPeerLost):
			r.end(failure)
		case failure != nil:
			r.end(fmt.Errorf("plugin %s failed: %w", r.path, failure))
		default:
			err = handle(event)
		}
	}
	if r.life.Err() != nil {
		return context.Cause(r.life)
	}
	return r.broke(err)
}

func (r *remote) startCall(ctx context.Context, job mca.Job) (*wire.Started, error) {
	defer r.limit("Start", patienceStart)()
	return r.rpc.Start(ctx, &wire.Job{Peers: wire.EncodePeers(job.Peers...), Secret: job.Secret})
}

// start returns the ring that the module's Start gave, if any.
func (r *remote) start(ctx context.Context, job mca.Job) (*ring.Handle, error) {
	started, err := r.startCall(ctx, job)
	if err != nil {
		return nil, err
	}
	return take(ctx, r.process, started.Ring, r.files.TakeRing)
}

// take receives the descriptors that a message of the plugin's names.
func take[Name, T any](ctx context.Context, p *process, name Name, receive func(context.Context, Name) (T, error)) (T, error) {
	defer p.limit("passing descriptors", patienceInUse)()
	taken, err := receive(ctx, name)
	return taken, p.blame(ctx, err)
}

// blame explains a failure to pass descriptors.
func (p *process) blame(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return p.broke(err)
}

// Close closes the module, unless it has failed, and ends the process.
func (r *remote) Close() (err error) {
	defer r.stop()
	if r.life.Err() == nil {
		defer r.limit("Close", patienceInUse)()
		_, err = r.rpc.Close(context.Background(), &wire.Empty{})
	}
	return err
}
