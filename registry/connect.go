package registry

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
)

// linkUser takes the links of one lane: a [bml.Net], or a plugin that has one.
type linkUser interface {
	AttachGroup(h *btl.Ring, ranks []int, route bml.Route) error
	Attach(rank int, l btl.Link, route bml.Route) error
}

// lane returns the user of a lane, or nil.
func (s *selection) lane(l btl.Lane) linkUser {
	stored, _ := s.lanes.Load(l)
	user, _ := stored.(linkUser)
	return user
}

func (s *selection) setLane(l btl.Lane, user linkUser) { s.lanes.Store(l, user) }

// newNet returns a net whose links are made on a lane.
func (s *selection) newNet(lane btl.Lane) *bml.Net {
	return bml.New(bml.Config{Engine: s.Engine, Arena: s.Arena, Rank: s.Rank, Size: s.Size, Dial: s.dialer(lane), Beside: s.net})
}

// startTransports starts the btls all at once: a Start may wait for other ranks,
// and those may order them differently.
func (s *selection) startTransports(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range s.transports {
		group.Go(func() error {
			if err := s.startTransport(ctx, t); err != nil {
				return errkey.ComponentStart.Errorf("rank %d cannot start %s: %w", s.Rank, t, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *selection) startTransport(ctx context.Context, t *transport) error {
	if len(t.won) == 0 && !slices.ContainsFunc(t.reached, func(p btl.Peer) bool { return p.Rank != s.Rank }) {
		return t.close()
	}
	ring, err := t.module.Start(ctx, mca.Job{Peers: t.reached, Secret: s.cards[0].Secret})
	switch {
	case err != nil:
		return err
	case ring != nil:
		t.grouped = true
		return errors.Join(s.attachRing(t, ring), t.close())
	case len(t.won) == 0:
		return t.close()
	}
	go s.accept(t)
	return nil
}

// attachRing joins even a ring that won no peer: the other members would take
// its closing for a death.
func (s *selection) attachRing(t *transport, ring *btl.Ring) error {
	user := s.lane(btl.LanePML)
	if user == nil {
		return ring.Close()
	}
	ranks := []int{s.Rank}
	for _, p := range t.reached {
		ranks = append(ranks, p.Rank)
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	for slot, rank := range ranks {
		if s.routes[rank] != t {
			ranks[slot] = -1
		}
	}
	return user.AttachGroup(ring, ranks, t.route)
}

// dialer returns what a lane's user calls to ask for a link. It does not block.
func (s *selection) dialer(lane btl.Lane) func(rank int) {
	return func(rank int) {
		go func() {
			select {
			case <-s.started:
				s.fail(s.dial(lane, rank))
			case <-s.life.Done():
			}
		}()
	}
}

func (s *selection) dial(lane btl.Lane, rank int) error {
	t := s.routes[rank]
	peer, _ := t.peer(rank)
	link, err := t.module.Dial(s.life, peer, lane)
	if err != nil {
		return errkey.Connect.Errorf("rank %d cannot connect to rank %d: %s: %w", s.Rank, rank, t, err)
	}
	return s.attach(t, lane, rank, link)
}

func (s *selection) accept(t *transport) {
	for s.life.Err() == nil {
		peer, lane, link, err := t.module.Accept(s.life)
		if err == nil {
			err = s.attach(t, lane, peer.Rank, link)
		}
		if err != nil {
			s.fail(fmt.Errorf("%s: %w", t, err))
			return
		}
	}
}

func (s *selection) attach(t *transport, lane btl.Lane, rank int, link btl.Link) error {
	user := s.lane(lane)
	if _, known := t.peer(rank); !known || user == nil {
		return errors.Join(errkey.BadFrame.Errorf("%w: %s gave a link to rank %d on lane %d, which it does not serve", mca.ErrProtocol, t, rank, lane), link.Close())
	}
	return user.Attach(rank, link, t.route)
}

// fail ends the job with err, unless that is nil or the stack is closing.
func (s *selection) fail(err error) {
	if err == nil || s.life.Err() != nil {
		return
	}
	s.Engine.Lock()
	defer s.Engine.Unlock()
	s.Engine.Fail(err)
}
