package stack

import (
	"context"
	"fmt"
	"slices"

	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/registry"
)

// hostLinks lets the ranks of a host map each other's memory and wake each other,
// as collectives through shared memory must. The pml's links serve for that if the
// rank holds them. Under any other pml the ranks get rings that carry no frame.
type hostLinks struct {
	wanted bool
	module btl.Module // makes the rings; nil once it has, or if none are needed
	net    *bml.Net   // holds them
}

// hostRings names the address of hostLinks.module on a card.
var hostRings = &registry.Component{Info: mca.Info{Framework: "host", Name: "rings"}}

// HostNet returns the net whose endpoints may share memory for collectives, or nil.
func (st *Stack) HostNet() *bml.Net {
	if st.host.wanted && st.Net != nil {
		return st.Net
	}
	return st.host.net
}

// offerHostLinks follows the choice of the pml and the colls. Leaving btl/sm out
// leaves shared memory out, unless the pml has no use for btls.
func (st *Stack) offerHostLinks() {
	if st.host.module != nil { // for a pml that has been withdrawn
		_ = st.host.module.Close()
		st.host.module = nil
	}
	isColl := func(o registry.Opened[mca.Module]) bool { return o.Name == "sm" }
	isBTL := func(c *registry.Component) bool { return c.Name == "sm" && st.Selector.Eligible(c) }
	st.host.wanted = (st.Size > 1 || st.Net != nil) && collparams.Read(st.Selector.Settings()).Shared &&
		slices.ContainsFunc(registry.Modules[mca.Module](st.Selector, frameworks.Coll), isColl)
	if !st.host.wanted || st.Net != nil || st.router.user(btl.LanePML) != nil && !slices.ContainsFunc(st.router.waiting, isBTL) {
		return
	}
	if module, err := sm.Component.Open(mca.Env{Rank: st.Rank, Size: st.Size}); err == nil { // or messages serve
		st.host.module = module
	}
}

func (h *hostLinks) addTo(card *wire.Card) {
	if h.module != nil {
		card.Offers = append(card.Offers, &wire.Offer{Framework: hostRings.Framework, Name: hostRings.Name, Addr: []byte(h.module.Addr())})
	}
}

func (st *Stack) startHostLinks(ctx context.Context) error {
	module := st.host.module
	if module == nil {
		return nil
	}
	st.host.module = nil
	defer module.Close()
	job := st.Job(hostRings)
	job.Peers = slices.DeleteFunc(job.Peers, func(p mca.Peer) bool { return !p.SameHost })
	if len(job.Peers) == 1 {
		return nil
	}
	rings, err := module.Start(ctx, job)
	if err != nil {
		return fmt.Errorf("rank %d cannot share memory for collectives (--mca coll ^sm does without): %w", st.Rank, err)
	}
	var ranks []int
	for _, p := range job.Peers {
		ranks = append(ranks, p.Rank)
	}
	st.host.net = bml.New(bml.Config{Engine: st.Engine, Arena: st.Selector.Plugins().Arena(), Rank: st.Rank, Size: st.Size})
	return st.host.net.AttachGroup(rings, ranks, bml.Route{Name: sm.Component.Name})
}
