package stack

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/registry"
)

// router opens btls, gives each peer to one of them, and makes the links.
type router struct {
	Config
	waiting    []*registry.Component // btls not yet opened, by falling priority
	transports []*transport
	routes     []*transport // by rank; nil until route has run
	users      sync.Map     // the linkUser of each btl.Lane
	handshakes sync.RWMutex // read-locked during each
	forwarders sync.Map     // has each *tlslink.Forwarder as a key
	imagined   bool         // the other ranks are copies of this one, for Explain
	job        mca.Job      // without peers; set by start
	// lost is told, with the engine locked, of a rank that could not be dialled.
	lost func(rank int, cause error)

	life    context.Context // ends when the stack closes
	end     context.CancelFunc
	started atomic.Bool   // the routes are final
	canDial chan struct{} // closed once the btls have started
}

func newRouter(config Config) *router {
	r := &router{Config: config, canDial: make(chan struct{}), lost: config.Engine.FailPeer}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// transport is an open btl.
type transport struct {
	registry.Opened[btl.Module]
	route   bml.Route
	reached []btl.Peer // in rank order
	won     []int      // the ranks that are routed to it
	grouped bool       // its Start gave a ring
}

func (t *transport) peer(rank int) (btl.Peer, bool) {
	i, found := slices.BinarySearchFunc(t.reached, rank, func(p btl.Peer, rank int) int { return p.Rank - rank })
	if !found {
		return btl.Peer{}, false
	}
	return t.reached[i], true
}

// coversHost reports that nothing below c can win in a job on one host.
func (r *router) coversHost(c *registry.Component) bool {
	scope := c.Active().(btl.Component).Scope
	return scope == btl.ScopeHost || scope == btl.ScopeSelf && r.Size == 1
}

// open opens waiting btls in falling priority: all of them, or only as many as a
// job on one host needs.
func (r *router) open(all bool) error {
	enough := func(c *registry.Component) bool { return !all && r.coversHost(c) }
	r.Selector.Prestart(r.waiting, enough)
	for len(r.waiting) > 0 {
		c := r.waiting[0]
		r.waiting = r.waiting[1:]
		opened, err := r.openTransport(c)
		if err != nil {
			return err
		}
		if opened && enough(c) {
			for _, lower := range r.waiting {
				r.Selector.PassOver(lower, "not opened, since "+c.Name+" reaches every rank")
			}
			break
		}
	}
	return nil
}

func (r *router) openTransport(c *registry.Component) (bool, error) {
	route := bml.Route{Name: c.Name}
	opened, ok, err := registry.OpenOne(r.Selector, c, func(impl btl.Component, env mca.Env) (btl.Module, error) {
		route.EagerLimit = frameworks.EagerLimit(impl).Get(env.Params)
		return impl.Open(env)
	})
	if ok {
		r.transports = append(r.transports, &transport{Opened: opened, route: route})
	}
	return ok, err
}

// route gives each rank to a btl.
func (r *router) route(all cards) error {
	bids := make([][]bid, r.Size)
	for _, t := range r.transports {
		if err := r.collectBids(t, all, bids); err != nil {
			return err
		}
	}
	r.routes = make([]*transport, r.Size)
	for rank := range bids {
		winner := award(bids[rank])
		if winner < 0 {
			return r.unreachable(rank, bids[rank])
		}
		t := r.transports[winner]
		t.won = append(t.won, rank)
		r.routes[rank] = t
	}
	example := (r.Rank + 1) % r.Size
	for i, t := range r.transports {
		if len(t.won) > 0 {
			r.Selector.Win(t.Component, t.Module, ranges.Ranks(t.won))
		} else {
			r.Selector.Lose(t.Component, fmt.Sprintf("for rank %d: %s", example, whyLost(bids[example], i)))
		}
	}
	return nil
}

func (r *router) unreachable(rank int, bids []bid) error {
	for i, t := range r.transports {
		r.Selector.Lose(t.Component, whyLost(bids, i))
	}
	return errkey.Unreachable.Errorf("rank %d cannot reach rank %d: %s. Allow a btl that joins them, on both ranks, with --mca btl",
		r.Rank, rank, r.Selector.Reasons(frameworks.BTL))
}

// collectBids appends t's bid for each rank.
func (r *router) collectBids(t *transport, all cards, bids [][]bid) error {
	peers := all.peers(r.Rank, t.Component)
	refusals, err := survey(t.Module, r.asSurveyed(t, peers))
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	next := 0 // in peers, which are the ranks that have an offer
	for rank := range bids {
		b := bid{name: t.Name}
		if offer := all.offer(rank, t.Component); offer == nil {
			b.refusal = fmt.Sprintf("rank %d does not have it (it has %v)", rank, all.names(rank, frameworks.BTL))
		} else {
			b.priority = min(t.Priority, int(offer.Priority))
			b.refusal = refusals[next]
			if b.refusal == "" {
				t.reached = append(t.reached, peers[next])
			}
			next++
		}
		bids[rank] = append(bids[rank], b)
	}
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

// carrier names what carries a lane's traffic to a rank: a btl if the lane is in
// use, and otherwise the component above, which then has a device of its own.
func (r *router) carrier(lane btl.Lane, rank int, above *registry.Component) string {
	if r.user(lane) == nil {
		return above.String()
	}
	return r.routes[rank].String()
}
