package rmarules

import (
	"context"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

func startSPML(r *conform.Rank) *node {
	if c, linked := r.Linked.(spml.Component); linked {
		c.Open = conform.Skipping(r, c.Open)
		r.Linked = c
	}
	n := &node{Rank: r, stack: r.Start(), other: r.ID ^ 1}
	file, err := shm.Create("gomca-conform", segmentSize)
	r.Must(err)
	own, err := shm.Map(file, 0, segmentSize)
	r.Must(err)
	segments, err := n.stack.StartSPML(context.Background(), spml.Segment{File: file, Bytes: own})
	r.Must(err)
	n.exposure = exposure{own: own, mapped: segments.Mapped, regions: make([]int, r.Size)}
	n.carrier = segments.Carrier
	n.lane = n.newLane()
	r.Barrier()
	return n
}
