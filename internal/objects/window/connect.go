package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/frames"
	"github.com/gomca/gomca/internal/runtime/onesided"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/registry"
)

// offer is what one osc of a rank can do for the window.
type offer struct {
	Name            string
	Refusal         string // empty if it can serve
	Addr            []byte
	Key, ControlKey []byte // from a carrier

	region, controlRegion int // known only to the rank that offers
}

type component = registry.Opened[osc.Module]

// register makes this rank's regions known to the frames, and to each osc that is a carrier.
func (w *Win) register(mine *card) error {
	components, err := local.join(w)
	if err != nil {
		return err
	}
	mine.Region, err = w.registerForFrames(&w.own)
	if err != nil {
		return err
	}
	mine.ControlRegion, err = w.registerForFrames(rma.Memory(w.own.control))
	if err != nil {
		return err
	}
	for _, c := range components {
		o := offer{Name: c.Name, Addr: []byte(c.Addr)}
		if c.Relays {
			err = w.registerWithCarrier(c.Module.(osc.Carrier), &o)
		}
		if errors.Is(err, mca.ErrUnavailable) {
			o.Refusal, err = err.Error(), nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Component, err)
		}
		mine.Offers = append(mine.Offers, o)
	}
	w.own.offers = mine.Offers
	return nil
}

func (w *Win) registerForFrames(region frames.Region) (int, error) {
	w.engine.Lock()
	defer w.engine.Unlock()
	carrier := w.process.Stack.Frames()
	number, ok := carrier.Register(region)
	if !ok {
		return 0, errclass.NoMem.Errorf("too many windows: free some")
	}
	w.atRelease(func() error {
		w.engine.Lock()
		defer w.engine.Unlock()
		carrier.Deregister(number)
		return nil
	})
	return number, nil
}

func (w *Win) registerWithCarrier(carrier osc.Carrier, o *offer) (err error) {
	foreign := func(peer int32) bool { return int(peer) >= w.process.Size() }
	switch {
	case w.flavor == Shared || w.flavor == Dynamic:
		return mca.Unavailable(errors.New("a carrier serves no shared or dynamic window"))
	case slices.ContainsFunc(w.Group().Peers(), foreign):
		return mca.Unavailable(errors.New("a carrier reaches no other job"))
	}
	register := func(memory []byte) (int, []byte, error) {
		region, key, err := carrier.Register(memory)
		if err == nil {
			w.atRelease(func() error { return carrier.Release(region) })
		}
		return region, []byte(key), err
	}
	if len(w.own.memory) > 0 {
		o.region, o.Key, err = register(w.own.memory)
		if err != nil {
			return err
		}
	}
	o.controlRegion, o.ControlKey, err = register(w.own.control)
	return err
}

// choose returns the offer of each rank for the osc that serves the window. All
// follow the priorities of rank 0.
func choose(cards []card) ([]offer, error) {
	var reasons []string
	for _, candidate := range cards[0].Offers {
		offers, reason := offersOf(candidate.Name, cards)
		if reason == "" {
			return offers, nil
		}
		reasons = append(reasons, candidate.Name+": "+reason)
	}
	return nil, fmt.Errorf("no osc serves the window: %s. Allow another with --mca osc", strings.Join(reasons, "; "))
}

func offersOf(name string, cards []card) (offers []offer, refusal string) {
	for rank, c := range cards {
		i := slices.IndexFunc(c.Offers, named(name))
		switch {
		case i < 0:
			return nil, fmt.Sprintf("rank %d does not have it", rank)
		case c.Offers[i].Refusal != "":
			return nil, fmt.Sprintf("on rank %d: %s", rank, c.Offers[i].Refusal)
		}
		offers = append(offers, c.Offers[i])
	}
	return offers, ""
}

func named(name string) func(offer) bool { return func(o offer) bool { return o.Name == name } }

// connect finds the route to each target.
func (w *Win) connect(cards []card, sizes []extent) error {
	offers, err := choose(cards)
	if err != nil {
		return err
	}
	chosen := local.component(offers[0].Name)
	w.hints.Set(componentHint, chosen.Name)
	hosts := w.process.Stack.Procs.Hosts()
	peers := make([]mca.Peer, len(cards))
	for rank, peer := range w.Group().Peers() {
		peers[rank] = mca.Peer{Rank: int(peer), SameHost: hosts[peer] == hosts[w.process.Rank()], Addr: string(offers[rank].Addr)}
		t := &w.targets[rank]
		t.peer, t.size, t.unit = int(peer), cards[rank].Size, cards[rank].Unit
		if chosen.Relays {
			err = w.reachByDevice(t, chosen.Module.(osc.Carrier), peers[rank], offers[rank])
		} else {
			err = w.reachDirectly(t, chosen.Module.(osc.Mapper), peers[rank], &cards[rank])
		}
		if err != nil {
			return fmt.Errorf("%s cannot reach rank %d of the window: %w", chosen.Component, rank, err)
		}
	}
	if w.flavor == Shared {
		if err := w.divideShared(sizes); err != nil {
			return err
		}
	}
	for rank := range w.targets {
		t := &w.targets[rank]
		t.lastDisp = uint(t.size / t.unit)
		w.carries = w.carries || t.route >= viaFrames
	}
	return w.openStream(chosen)
}

func (w *Win) reachByDevice(t *target, carrier osc.Carrier, peer mca.Peer, theirs offer) (err error) {
	t.route = viaDevice
	if peer.Rank == w.process.Rank() {
		own := w.own.offers[slices.IndexFunc(w.own.offers, named(theirs.Name))]
		t.memory, t.region, t.controlRegion = w.own.memory, own.region, own.controlRegion
		return nil
	}
	bring := func(key []byte, size int) (int, error) {
		region, err := carrier.Import(peer, string(key), size)
		if err == nil {
			w.atRelease(func() error { return carrier.Release(region) })
		}
		return region, err
	}
	if t.size > 0 {
		t.region, err = bring(theirs.Key, t.size)
		if err != nil {
			return err
		}
	}
	t.controlRegion, err = bring(theirs.ControlKey, len(w.own.control))
	return err
}

// reachDirectly maps only a peer whose btl is of shared memory, so that leaving sm out
// puts every operation on the network. A shared window has no such choice.
func (w *Win) reachDirectly(t *target, mapper osc.Mapper, peer mca.Peer, theirs *card) (err error) {
	if peer.Rank == w.process.Rank() {
		t.memory, t.control = w.own.memory, w.own.control
		return nil
	}
	t.route, t.region, t.controlRegion = viaFrames, theirs.Region, theirs.ControlRegion
	if !peer.SameHost || w.flavor != Shared && w.process.Stack.Dials(peer.Rank) {
		return nil
	}
	t.control, err = local.mapArena(mapper, peer, theirs.Control, len(w.own.control))
	if err != nil {
		return err
	}
	switch {
	case t.size == 0 && w.flavor != Dynamic:
		t.route = viaMapping
	case theirs.Memory >= 0:
		t.route = viaMapping
		t.memory, err = local.mapArena(mapper, peer, theirs.Memory, t.size)
	case peer.Rank < w.process.Size(): // a rank of another job takes no part in this one's Remap
		t.process = local.attach(peer.Rank, theirs.Identity)
		if t.process != nil {
			t.route, t.address = viaKernel, theirs.Address
		}
	}
	if t.route == viaKernel && theirs.Mailbox >= 0 {
		var line []byte
		line, err = local.mapArena(mapper, peer, theirs.Mailbox, shm.CacheLine)
		if err == nil {
			t.mailbox = mailboxIn(line)
		}
	}
	return err
}

// hasNeighbour reports whether another rank is mapped here, and so maps this one.
func (w *Win) hasNeighbour() bool {
	for rank := range w.targets {
		if rank != w.Rank() && w.targets[rank].control != nil {
			return true
		}
	}
	return false
}

// divideShared gives each rank its part of what rank 0 has allocated.
func (w *Win) divideShared(sizes []extent) error {
	whole, starts := w.targets[0].memory, placeShared(sizes)
	for rank := range w.targets {
		if w.targets[rank].route != viaMapping {
			return errclass.RMAShared.Errorf("the memory cannot be shared: rank %d is on another host", rank)
		}
	}
	for rank, part := range sizes {
		t := &w.targets[rank]
		t.size, t.memory = part.Size, whole[starts[rank]:][:part.Size]
		if part.Spread && part.Size == 0 {
			t.memory = nil // it has no place between its neighbours
		}
	}
	w.own.memory = w.targets[w.Rank()].memory
	return nil
}

func (w *Win) openStream(chosen component) error {
	w.engine.Lock()
	carrier := rma.Carrier(w.process.Stack.Frames())
	w.engine.Unlock()
	if chosen.Relays {
		carrier = chosen.Module.(osc.Carrier)
	}
	context, err := carrier.NewContext()
	if err != nil {
		return err
	}
	w.stream = onesided.NewStream(w.process, context)
	w.atRelease(w.stream.Close)
	return nil
}

// tunnels reports whether this rank sends some target frames through the pml.
func (w *Win) tunnels() bool {
	for rank := range w.targets {
		if t := &w.targets[rank]; t.route == viaFrames && !w.process.Stack.Dials(t.peer) {
			return true
		}
	}
	return false
}
