package registry

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
)

// transport is an open btl.
type transport struct {
	opened[btl.Module]
	reached []btl.Peer // in rank order
	won     []int
	grouped bool // its Start gave a ring
	route   bml.Route
	close   func() error // closes the module, once
}

func (t *transport) peer(rank int) (btl.Peer, bool) {
	i, ok := slices.BinarySearchFunc(t.reached, rank, func(p btl.Peer, rank int) int { return p.Rank - rank })
	if !ok {
		return btl.Peer{}, false
	}
	return t.reached[i], true
}

func openBTL(impl mca.Component, env mca.Env) (btl.Module, error) {
	return impl.(btl.Component).Open(env)
}

// coversHost reports that nothing below c can win in a job on one host.
func (s *selection) coversHost(c *Component) bool {
	impl, _ := c.active.(btl.Component)
	return impl.Scope == btl.ScopeHost || impl.Scope == btl.ScopeSelf && s.Size == 1
}

// openTransports opens waiting btls in falling priority: all of them, or only
// as many as a job on one host needs.
func (s *selection) openTransports(all bool) error {
	s.catalog.warmUp(s.waiting, func(c *Component) bool { return !all && s.coversHost(c) })
	for len(s.waiting) > 0 {
		c := s.waiting[0]
		s.waiting = s.waiting[1:]
		o, ok, err := tryOpen(s, c, openBTL)
		switch {
		case err != nil:
			return err
		case !ok && s.catalog.requested(c):
			return errkey.NoComponent.Errorf("rank %d cannot use %s, which %s asks for: %s", s.Rank, c, s.catalog.listText(btlFramework), s.verdicts[c].Reason)
		case !ok:
			continue
		}
		s.transports = append(s.transports, &transport{opened: o, close: s.closeLater(o.module), route: bml.Route{
			Name: c.Name, EagerLimit: eagerLimit(c.active.(btl.Component)).Get(c.values),
		}})
		s.card.Offers = append(s.card.Offers, o.offer())
		if !all && s.coversHost(c) {
			for _, lower := range s.waiting {
				s.passOver(lower, "not opened, since "+c.Name+" reaches every rank")
			}
			break
		}
	}
	s.card.More = slices.ContainsFunc(s.waiting, func(c *Component) bool { return s.catalog.screen(c) == nil })
	return nil
}

// surveyor is a module that answers Reaches for many peers at less cost.
type surveyor interface {
	Survey(peers []btl.Peer) (refusals []string, err error)
}

func survey(m btl.Module, peers []btl.Peer) ([]string, error) {
	if s, ok := m.(surveyor); ok {
		return s.Survey(peers)
	}
	return btl.Survey(m, peers), nil
}

// route gives each rank to a btl.
func (s *selection) route() error {
	bids := make([][]bid, s.Size)
	for _, t := range s.transports {
		if err := s.collectBids(t, bids); err != nil {
			return err
		}
	}
	s.routes = make([]*transport, s.Size)
	for rank := range bids {
		winner := award(bids[rank])
		if winner < 0 {
			for i, t := range s.transports {
				s.lose(t.Component, whyLost(bids[rank], i))
			}
			return errkey.Unreachable.Errorf("rank %d cannot reach rank %d: %s. Allow a btl that joins them, on both ranks, with --mca btl",
				s.Rank, rank, s.reasons(btlFramework))
		}
		s.routes[rank] = s.transports[winner]
		s.routes[rank].won = append(s.routes[rank].won, rank)
	}
	for i, t := range s.transports {
		if len(t.won) > 0 {
			s.win(t.Component, t.module, ranges.Ranks(t.won))
			continue
		}
		example := (s.Rank + 1) % s.Size
		s.lose(t.Component, fmt.Sprintf("for rank %d: %s", example, whyLost(bids[example], i)))
	}
	return nil
}

// collectBids appends t's bid for each rank.
func (s *selection) collectBids(t *transport, bids [][]bid) error {
	peers := s.cards.peers(s.Rank, t.Component)
	refusals, err := survey(t.module, peers)
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	for rank := range bids {
		b := bid{name: t.Name}
		if len(peers) == 0 || peers[0].Rank != rank {
			b.refusal = fmt.Sprintf("rank %d does not have it (it has %v)", rank, s.cards.names(rank, btlFramework))
		} else {
			b.priority, b.refusal = min(t.Priority, int(s.cards.offer(rank, t.Component).Priority)), refusals[0]
			if b.refusal == "" {
				t.reached = append(t.reached, peers[0])
			}
			peers, refusals = peers[1:], refusals[1:]
		}
		bids[rank] = append(bids[rank], b)
	}
	return nil
}
