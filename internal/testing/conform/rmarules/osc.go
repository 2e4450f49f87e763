package rmarules

import (
	"context"
	"slices"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/registry"
)

type oscSubject = registry.Opened[osc.Module]

func startOSC(r *conform.Rank) *node {
	if c, linked := r.Linked.(osc.Component); linked {
		c.Open = conform.Skipping(r, c.Open)
		r.Linked = c
	}
	n := &node{Rank: r, stack: r.Start(), other: r.ID ^ 1}
	opened, err := n.stack.OpenOSC()
	r.Must(err)
	n.osc = &opened[slices.IndexFunc(opened, func(o oscSubject) bool { return o.Name == r.Name })]
	if n.osc.Relays {
		n.carrier = n.osc.Module.(osc.Carrier)
	}
	n.exposure = n.expose(segmentSize)
	n.lane = n.newLane()
	r.Barrier()
	return n
}

// card is what a rank tells the others of a region.
type card struct {
	Addr, Key []byte
	Offset    uint64
}

// expose makes a region of the arena on every rank.
func (n *node) expose(size int) exposure {
	own, err := n.Arena.Alloc(size)
	n.Must(err)
	e := exposure{own: own, mapped: make([][]byte, n.Size), regions: make([]int, n.Size)}
	mine := card{Addr: []byte(n.osc.Addr)}
	mine.Offset, _ = n.Arena.Locate(own)
	if n.osc.Relays {
		n.Step("registering a region")
		var key string
		e.regions[n.ID], key, err = n.osc.Module.(osc.Carrier).Register(own)
		n.Must(err)
		mine.Key = []byte(key)
	} else {
		e.mapped[n.ID] = own
	}
	for rank, theirs := range conform.Gather(n.Rank, mine) {
		n.Step("reaching the region of rank %d", rank)
		peer := mca.Peer{Rank: rank, SameHost: true, Addr: string(theirs.Addr)}
		switch {
		case rank == n.ID:
		case n.osc.Relays:
			e.regions[rank], err = n.osc.Module.(osc.Carrier).Import(peer, string(theirs.Key), size)
		default:
			e.mapped[rank], err = n.mapArena(peer, theirs.Offset, size)
		}
		n.Must(err)
	}
	n.Barrier()
	return e
}

func (n *node) mapArena(peer mca.Peer, offset uint64, size int) ([]byte, error) {
	file, err := n.osc.Module.(osc.Mapper).Arena(context.Background(), peer)
	if err != nil {
		return nil, err
	}
	return shm.NewRemote(file).Bytes(offset, size)
}

func regions(n *node) {
	const size = 200
	lasting := n.exposure
	for round := range 4 {
		passing := n.expose(size)
		for i, e := range []exposure{passing, lasting} {
			n.exposure = e
			n.do(put(n.other, 0, conform.Pattern(size, n.ID, n.other, 2*round+i)))
			n.quiet()
		}
		n.Barrier()
		n.Compare(passing.own, conform.Pattern(size, n.other, n.ID, 2*round), "a put to a new region")
		n.Compare(lasting.own[:size], conform.Pattern(size, n.other, n.ID, 2*round+1), "a put to the first region")
		n.Step("releasing a region")
		for _, region := range passing.regions {
			if n.osc.Relays {
				n.Must(n.osc.Module.(osc.Carrier).Release(region))
			}
		}
	}
}
