package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/registry"
)

// Segments is the way to the symmetric memory of every rank.
type Segments struct {
	Mapped  [][]byte     // by rank, nil where Carrier serves it; never unmapped
	Carrier spml.Carrier // nil if every rank is mapped
	// Registered means that a device may hold the pages of this rank's segment, so
	// that they must not be given back to the system.
	Registered bool
	Relays     int // as in Stack, now that the spml has started
}

type openedSPML = registry.Opened[spml.Module]

// StartSPML selects and starts the spml, together with every other rank. Only a
// job that uses OpenSHMEM calls it, once. The spml closes with the stack.
func (st *Stack) StartSPML(ctx context.Context, own spml.Segment) (*Segments, error) {
	chosen, err := st.chooseSPML(own)
	if err != nil {
		return nil, err
	}
	st.spml = chosen.Component
	st.Engine.Lock()
	st.Engine.OnPeerFailure(func(_ int, cause error) {
		// It is no loss of a peer any more, since the launcher would give that as the cause.
		st.Engine.Fail(errors.New("OpenSHMEM cannot outlive a PE: " + cause.Error()))
	})
	st.Engine.Unlock()
	segments := &Segments{Mapped: make([][]byte, st.Size), Registered: chosen.Relays}
	err = st.whileHealthy(ctx, func(ctx context.Context) error {
		if chosen.Relays {
			return st.startCarrier(ctx, chosen, segments)
		}
		return st.startMapped(ctx, chosen, own, segments)
	})
	if err != nil {
		return nil, err
	}
	segments.Relays = st.Selector.Relays()
	st.Selector.Report()
	return segments, nil
}

func (st *Stack) chooseSPML(own spml.Segment) (openedSPML, error) {
	if err := st.spareFabrics(frameworks.SPML); err != nil {
		return openedSPML{}, err
	}
	return registry.OpenBest(st.Selector, frameworks.SPML, func(c spml.Component, env mca.Env) (spml.Module, error) {
		return c.Open(spml.Env{Env: env, Segment: own, Engine: st.Engine})
	})
}

func (st *Stack) startSPML(ctx context.Context, o openedSPML, job mca.Job) (spml.Access, error) {
	access, err := o.Active().(spml.Component).Start(ctx, o.Module, st.Rank, job)
	if err != nil {
		return access, startError(st.Rank, o.Component, err)
	}
	return access, nil
}

func isOfOpenSHMEM(f *registry.Framework) bool { return f == frameworks.SPML || f == frameworks.SSHMEM }

// startCarrier starts an spml that carries every operation itself.
func (st *Stack) startCarrier(ctx context.Context, o openedSPML, segments *Segments) error {
	if err := st.exchange(isOfOpenSHMEM); err != nil {
		return err
	}
	access, err := st.startSPML(ctx, o, st.Job(o.Component))
	segments.Carrier = access.Carrier
	return errors.Join(err, fdpass.Close(access.Segments...))
}

// startMapped starts an spml that hands over the segments of this host, and closes
// it. The other ranks are reached over btls.
func (st *Stack) startMapped(ctx context.Context, o openedSPML, own spml.Segment, segments *Segments) error {
	// The lane needs its user before the exchange, after which a peer may dial.
	st.Engine.Lock()
	carrier := st.Frames()
	carrier.SetSegment(own.Bytes)
	st.Engine.Unlock()
	if err := st.exchange(isOfOpenSHMEM); err != nil {
		return err
	}
	if err := st.ensureRoutes(ctx); err != nil {
		return err
	}
	// Only peers whose btl is of shared memory are mapped, so that leaving sm out
	// puts every operation on the network.
	job := st.Job(o.Component)
	job.Peers = slices.DeleteFunc(job.Peers, func(p mca.Peer) bool { return p.Rank != st.Rank && !st.router.routes[p.Rank].grouped })
	access, err := st.startSPML(ctx, o, job)
	if err != nil {
		return err
	}
	defer fdpass.Close(access.Segments...)
	if len(job.Peers) < st.Size {
		segments.Carrier = carrier
		st.Selector.Win(o.Component, o.Module, ranges.Ranks(ranksOf(job.Peers))+" by mapping, and the others over btls")
	}
	err = errors.Join(st.mapSegments(job.Peers, access.Segments, own, segments.Mapped), o.Close())
	if err != nil {
		return startError(st.Rank, o.Component, err)
	}
	return nil
}

// ensureRoutes selects and starts btls, if the pml needed none.
func (st *Stack) ensureRoutes(ctx context.Context) error {
	if st.router.routes != nil {
		return nil
	}
	if err := st.chooseTransports(); err != nil {
		return err
	}
	return st.router.start(ctx, st.Secret)
}

func (st *Stack) mapSegments(peers []mca.Peer, files []*os.File, own spml.Segment, mapped [][]byte) error {
	for i, p := range peers {
		if p.Rank == st.Rank {
			mapped[p.Rank] = own.Bytes
			continue
		}
		segment, err := shm.Map(files[i], 0, len(own.Bytes))
		if err != nil {
			return fmt.Errorf("the segment of rank %d, whose size follows SHMEM_SYMMETRIC_SIZE: %w", p.Rank, err)
		}
		mapped[p.Rank] = segment
	}
	return nil
}

func ranksOf(peers []mca.Peer) []int {
	ranks := make([]int, len(peers))
	for i, p := range peers {
		ranks[i] = p.Rank
	}
	return ranks
}
