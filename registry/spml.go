package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/ranges"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/spml/frames"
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

// StartSPML selects and starts the spml, together with every other rank. Only a
// job that uses OpenSHMEM calls it, once, with the engine unlocked. The spml
// closes with the stack.
func (st *Stack) StartSPML(ctx context.Context, own spml.Segment) (*Segments, error) {
	s := st.selection
	reported := s.outcome()
	chosen, err := s.chooseSPML(own)
	if err != nil {
		return nil, err
	}
	segments := &Segments{Mapped: make([][]byte, s.Size), Registered: chosen.Relays}
	err = s.whileHealthy(ctx, func(ctx context.Context) error { return s.startSPML(ctx, chosen, own, segments) })
	if err != nil {
		return nil, err
	}
	segments.Relays, st.spmlName = s.relays(), chosen.String()
	s.report(slices.DeleteFunc(s.outcome(), func(v Verdict) bool { return slices.Contains(reported, v) }))
	return segments, nil
}

func (s *selection) chooseSPML(own spml.Segment) (opened[spml.Module], error) {
	o, err := openBest(s, spmlFramework, func(impl mca.Component, env mca.Env) (spml.Module, error) {
		return impl.(spml.Component).Open(spml.Env{Env: env, Segment: own, Engine: s.Engine})
	})
	if err != nil {
		return o, err
	}
	s.card.Offers = append(s.card.Offers, o.offer())
	s.closeSPML = sync.OnceValue(o.module.Close)
	return o, nil
}

func (s *selection) startSPML(ctx context.Context, o opened[spml.Module], own spml.Segment, segments *Segments) (err error) {
	if !o.Relays {
		// Before the exchange, after which a peer may dial.
		s.spmlNet = s.newNet(btl.LaneSPML)
		segments.Carrier = frames.New(s.Engine, s.spmlNet, s.Size, own.Bytes)
		s.setLane(btl.LaneSPML, s.spmlNet)
	}
	if s.cards, err = s.exchange(s.card); err != nil {
		return err
	}
	if err := s.cards.agree(spmlFramework); err != nil {
		return err
	}
	job := mca.Job{Peers: s.cards.peers(s.Rank, o.Component), Secret: s.cards[0].Secret}
	if !o.Relays {
		if job.Peers, err = s.near(ctx, job.Peers); err != nil {
			return err
		}
	}
	access, err := o.active.(spml.Component).Start(ctx, o.module, s.Rank, job)
	defer fdpass.Close(access.Segments...)
	switch {
	case err != nil:
	case o.Relays:
		segments.Carrier = access.Carrier
	default:
		err = errors.Join(s.mapSegments(job.Peers, access.Segments, own, segments), s.closeSPML())
	}
	if err != nil {
		return errkey.ComponentStart.Errorf("rank %d cannot start %s: %w", s.Rank, o, err)
	}
	return nil
}

// near keeps the peers whose btl is one of shared memory, so that leaving sm out
// puts every operation on the network. It selects btls, if the pml needed none.
func (s *selection) near(ctx context.Context, peers []mca.Peer) ([]mca.Peer, error) {
	if s.routes == nil {
		if err := s.chooseTransports(); err != nil {
			return nil, err
		}
		if err := s.startTransports(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(peers, func(p mca.Peer) bool { return p.Rank != s.Rank && !s.routes[p.Rank].grouped }), nil
}

func (s *selection) mapSegments(peers []mca.Peer, files []*os.File, own spml.Segment, segments *Segments) (err error) {
	var ranks []int
	for i, p := range peers {
		if ranks = append(ranks, p.Rank); p.Rank == s.Rank {
			segments.Mapped[p.Rank] = own.Bytes
		} else if segments.Mapped[p.Rank], err = shm.Map(files[i], 0, len(own.Bytes)); err != nil {
			return fmt.Errorf("the segment of rank %d, whose size follows SHMEM_SYMMETRIC_SIZE: %w", p.Rank, err)
		}
	}
	if len(peers) == s.Size {
		segments.Carrier = nil
	}
	for c, v := range s.verdicts {
		if v.Won && c.framework == spmlFramework && len(peers) < s.Size {
			v.Peers = ranges.Ranks(ranks) + " by mapping, and the others over btls"
			s.verdicts[c] = v
		}
	}
	return nil
}
