package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/tlslink"
)

// linkUser takes the links of one lane: a [bml.Net], or a plugin that has one.
type linkUser interface {
	AttachGroup(h *btl.Ring, ranks []int, route bml.Route) error
	Attach(rank int, l btl.Link, route bml.Route) error
}

// forwarder is a module that takes its links in another process.
type forwarder interface {
	linkUser
	DialWith(dial func(rank int))
}

// user returns the user of a lane, or nil.
func (r *router) user(lane btl.Lane) linkUser {
	stored, _ := r.users.Load(lane)
	user, _ := stored.(linkUser)
	return user
}

func (r *router) setUser(lane btl.Lane, user linkUser) { r.users.Store(lane, user) }

// newNet returns a net that asks dial for its links. If the rank has a net
// already, that is beside.
func (r *router) newNet(dial func(rank int), beside *bml.Net) *bml.Net {
	return bml.New(bml.Config{
		Engine: r.Engine,
		Arena:  r.Selector.Plugins().Arena(),
		Rank:   r.Rank,
		Size:   r.Size,
		Dial:   dial,
		Beside: beside,
	})
}

// start starts the btls all at once: a Start may wait for other ranks, and those
// may order them differently.
func (r *router) start(ctx context.Context, secret []byte) error {
	r.job = mca.Job{Secret: secret, Rank: r.Rank, Encrypt: r.encryption()}
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range r.transports {
		group.Go(func() error {
			if err := r.startTransport(ctx, t); err != nil {
				return startError(r.Rank, t.Component, err)
			}
			return nil
		})
	}
	err := group.Wait()
	r.started.Store(err == nil && r.routes != nil)
	return err
}

// allowDials lets the dials go ahead that were asked for during start-up.
func (r *router) allowDials() { close(r.canDial) }

func (r *router) startTransport(ctx context.Context, t *transport) error {
	reachesOthers := slices.ContainsFunc(t.reached, func(p btl.Peer) bool { return p.Rank != r.Rank })
	if len(t.won) == 0 && !reachesOthers {
		return t.Close()
	}
	job := r.job
	job.Peers = t.reached
	ring, err := t.Module.Start(ctx, job)
	switch {
	case err != nil:
		return err
	case ring != nil:
		t.grouped = true
		return errors.Join(r.attachRing(t, ring), t.Close())
	case len(t.won) == 0:
		return t.Close()
	}
	go r.accept(t)
	return nil
}

// attachRing joins even a ring that won no peer: the other members would take
// its closing for a death.
func (r *router) attachRing(t *transport, ring *btl.Ring) error {
	user := r.user(btl.LanePML)
	if user == nil {
		return ring.Close()
	}
	ranks := []int{r.Rank}
	for _, p := range t.reached {
		ranks = append(ranks, p.Rank)
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	for slot, rank := range ranks {
		if r.routes[rank] != t {
			ranks[slot] = -1
		}
	}
	return user.AttachGroup(ring, ranks, t.route)
}

// dialer returns what a lane's user calls to ask for a link. It does not block.
func (r *router) dialer(lane btl.Lane) func(rank int) {
	return func(rank int) {
		go func() {
			select {
			case <-r.canDial:
				r.dial(lane, rank)
			case <-r.life.Done():
			}
		}()
	}
}

// dial fails the peer if that cannot be reached, and the engine for any other fault.
func (r *router) dial(lane btl.Lane, rank int) {
	t := r.routes[rank]
	peer, _ := t.peer(rank)
	link, err := t.Module.Dial(r.life, peer, lane)
	if err == nil && r.encrypts(peer, link) {
		err = r.attachEncrypted(t, peer, lane, link, tlslink.Dial)
	} else if err == nil {
		r.fail(r.attach(t, lane, rank, link))
	}
	if err != nil {
		r.lose(rank, errkey.Connect.Errorf("rank %d cannot connect to rank %d: %s: %w", r.Rank, rank, t, err))
	}
}

// lose reports that a link to a rank could not be made.
func (r *router) lose(rank int, err error) {
	if errors.Is(err, mca.ErrPlugin) || r.life.Err() != nil {
		r.fail(err)
		return
	}
	r.Engine.Lock()
	defer r.Engine.Unlock()
	r.lost(rank, unreachable{err})
}

// unreachable is a failed dial, which to those who need the peer is its loss.
type unreachable struct{ error }

func (u unreachable) Unwrap() []error { return []error{u.error, mca.ErrPeerLost} }

func (r *router) accept(t *transport) {
	for r.life.Err() == nil {
		peer, lane, link, err := t.Module.Accept(r.life)
		if known, reached := t.peer(peer.Rank); err == nil && reached && r.encrypts(known, link) {
			go r.acceptEncrypted(t, known, lane, link)
		} else if err == nil {
			err = r.attach(t, lane, peer.Rank, link)
		}
		if err != nil {
			r.fail(fmt.Errorf("%s: %w", t, err))
			return
		}
	}
}

func (r *router) attach(t *transport, lane btl.Lane, rank int, link btl.Link) error {
	user := r.user(lane)
	_, reached := t.peer(rank)
	if !reached || user == nil {
		err := errkey.BadFrame.Errorf("%w: %s gave a link to rank %d on lane %d, which it does not serve", mca.ErrProtocol, t, rank, lane)
		return errors.Join(err, link.Close())
	}
	return user.Attach(rank, link, t.route)
}

// fail ends the job with err, unless that is nil or the stack is closing.
func (r *router) fail(err error) {
	if err == nil || r.life.Err() != nil {
		return
	}
	r.Engine.Lock()
	defer r.Engine.Unlock()
	r.Engine.Fail(err)
}
