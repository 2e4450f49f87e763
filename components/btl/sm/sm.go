// Package sm is the btl that joins the ranks of a host by shared-memory rings.
// The lowest rank makes the rings of the whole host and passes each of the
// others its share. After that the component has no part in the traffic.
package sm

import (
	"context"
	"errors"
	"math/bits"
	"os"
	"slices"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/params"
)

var (
	ringSize = params.Size("fbox_size", ring.DefaultGeometry.RingSize,
		"Size of the ring from each rank to each other, rounded up to a power of two. Messages up to a quarter of it can travel in the ring.",
		params.Range(1<<10, 16<<20), params.Level(5))
	fragment = params.Size("max_send_size", ring.DefaultGeometry.Fragment,
		"Size of the largest pieces in which a large message is copied.",
		params.Range(1<<10, ring.MaxBody))
	depth = params.Int("pipeline_depth", ring.DefaultGeometry.Depth,
		"Pieces that may be on their way to one rank. A sender has room for four such ranks at once.",
		params.Range(1, 1024), params.Level(5))
)

// Component is btl/sm.
var Component = btl.Component{
	Name: "sm", Aliases: []string{"vader"}, Priority: 80, Scope: btl.ScopeHost, EagerLimit: 32 << 10,
	Params: []params.Decl{ringSize, fragment, depth},
	Open:   open,
}

type module struct {
	btl.NoDial
	rank     int
	geometry ring.Geometry
	desk     *handout.Desk
}

func open(env btl.Env) (btl.Module, error) {
	env.Params = env.Params.Inherit("btl_sm", "btl_vader") // under a wrapper, the prefix is the wrapper's
	desk, err := handout.Open(env.Rank)
	if err != nil {
		return nil, mca.Unavailable(err)
	}
	return &module{rank: env.Rank, desk: desk, geometry: ring.Geometry{
		RingSize: 1 << bits.Len(uint(ringSize.Get(env.Params)-1)),
		Fragment: fragment.Get(env.Params),
		Depth:    depth.Get(env.Params),
		Chunks:   4 * depth.Get(env.Params),
	}}, nil
}

func (m *module) Addr() string { return m.desk.Addr() }

func (m *module) Reaches(p btl.Peer) error {
	if !p.SameHost {
		return errors.New("other host")
	}
	return nil
}

func (m *module) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	slot := slices.IndexFunc(job.Peers, func(p btl.Peer) bool { return p.Rank == m.rank })
	if slot < 0 {
		return nil, errors.New("this rank is not among its own peers")
	}
	if slot == 0 {
		return m.lead(ctx, job)
	}
	files, err := m.desk.Ask(ctx, job, job.Peers[0], ring.FileCount(len(job.Peers)))
	if err != nil {
		return nil, err
	}
	return &btl.Ring{Slot: slot, Files: files}, nil
}

// lead makes the rings and returns once every other rank has its share.
func (m *module) lead(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	set, err := ring.Create(len(job.Peers), m.geometry)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	err = m.desk.Serve(ctx, job, func(slot int, pass func(...*os.File) error) error {
		h, err := set.Take(slot)
		if err != nil {
			return err
		}
		defer h.Close()
		return pass(h.Files...)
	})
	if err != nil {
		return nil, err
	}
	return set.Take(0)
}

func (m *module) Close() error { return m.desk.Close() }
