package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/params"
)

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
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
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
