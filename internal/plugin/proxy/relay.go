package proxy

import (
	"context"
	"errors"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// relayed is a module that [relay.Serve] runs. A failure of it fails the engine.
type relayed struct {
	*supervisor.Module
	engine  *progress.Engine
	channel *relay.Channel
	staging *relay.Staging
	links   wire.LinkUserClient
	ports   *btl.Relays    // of linked btls
	dial    func(rank int) // set before Start, if the component uses btls
}

// openRelay opens a component whose frames go to the handler that is made for it.
func openRelay(e supervisor.Executable, env mca.Env, engine *progress.Engine, handler func(*relayed) relay.Handler, additions ...supervisor.Addition) (*relayed, error) {
	r := &relayed{
		engine:  engine,
		channel: relay.NewChannel(engine, "plugin "+e.Path),
		staging: relay.NewStaging(e.Arena()),
		ports:   btl.NewRelays(engine),
	}
	ours, theirs, err := ring.Pair(relay.Geometry)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	r.Module, err = e.Open(env, append(additions, r.passArena(e.Arena()), passChannel(theirs))...)
	if err != nil {
		return nil, errors.Join(err, ours.Close(), r.staging.Close())
	}
	r.links = wire.NewLinkUserClient(r.Conn)
	if err := r.channel.Join(ours, handler(r)); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	context.AfterFunc(r.Life, func() { r.fail(context.Cause(r.Life)) }) // Start may be long in coming
	return r, nil
}

func (r *relayed) passArena(arena *shm.Arena) supervisor.Addition {
	return func(p *supervisor.Process, request *wire.OpenRequest) error {
		block, err := r.staging.Get(1) // an arena has no file until it is used
		if err != nil {
			return err
		}
		request.Arena, err = p.Files.Send(arena.File())
		return errors.Join(p.Blame(context.Background(), err), r.staging.Put(block))
	}
}

func passChannel(h *ring.Handle) supervisor.Addition {
	return func(p *supervisor.Process, request *wire.OpenRequest) (err error) {
		request.Channel, err = p.Files.SendRing(h)
		return p.Blame(context.Background(), err)
	}
}

func (r *relayed) fail(err error) {
	if !errors.Is(err, mca.ErrClosed) {
		r.engine.Lock()
		defer r.engine.Unlock()
		r.engine.Fail(err)
	}
}

// Start starts the module, and from then on watches it.
func (r *relayed) Start(ctx context.Context, job mca.Job) error {
	go r.watch(len(job.Peers))
	h, err := r.StartRing(ctx, job)
	if h != nil {
		return errors.Join(r.Broke(errors.New("only a btl's Start gives a ring")), h.Close())
	}
	return err
}

// watch lasts as long as the plugin, which may ask for links to that many ranks.
func (r *relayed) watch(ranks int) {
	r.fail(r.Watch(func(event *wire.Event) error { return r.handle(event, ranks) }))
}

func (r *relayed) handle(event *wire.Event, size int) error {
	asked, ok := event.What.(*wire.Event_Dial)
	if !ok {
		return nil // from a later release
	}
	rank := int(asked.Dial)
	if r.dial == nil || rank < 0 || rank >= size {
		return errors.New("it asked for a link that it cannot have")
	}
	r.dial(rank)
	return nil
}

// DialWith sets how the plugin gets a link that it asks for.
func (r *relayed) DialWith(dial func(rank int)) { r.dial = dial }

// AttachGroup passes a ring on to the plugin.
func (r *relayed) AttachGroup(h *btl.Ring, ranks []int, route bml.Route) error {
	return r.forward(btl.Link{Ring: h}, ranks, true, route)
}

// Attach passes a link on to the plugin.
func (r *relayed) Attach(rank int, l btl.Link, route bml.Route) error {
	return r.forward(l, []int{rank}, false, route)
}

func (r *relayed) forward(l btl.Link, ranks []int, group bool, route bml.Route) error {
	passed, err := r.ports.Pass(r.Files, route.Name, ranks[0], l)
	if err != nil {
		return r.Blame(r.Life, err)
	}
	request := &wire.AttachRequest{Btl: route.Name, EagerLimit: uint32(route.EagerLimit), Link: passed, Group: group}
	for _, rank := range ranks {
		request.Ranks = append(request.Ranks, int32(rank))
	}
	_, err = supervisor.Call(r.Process, "Attach", r.links.Attach, request)
	return err
}

// Close ends the plugin, and then frees what it shared.
func (r *relayed) Close() error {
	err := errors.Join(r.Module.Close(), r.ports.Close(), r.channel.Close())
	r.engine.Lock()
	defer r.engine.Unlock()
	return errors.Join(err, r.staging.Close())
}
