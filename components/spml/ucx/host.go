//go:build ucx && cgo

package ucx

import (
	"context"
	"errors"

	"github.com/gomca/gomca/components/internal/ucx"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/params"
)

var mapHost = params.Bool("map_host", true,
	"Map the heaps of this host, if UCX is allowed shared memory. UCX maps only memory that it has allocated, and reaches other heaps by messages.",
	params.Level(5))

// host is the segments that need no UCX. This rank's own is always among them,
// since UCX 1.13 reaches it wrongly.
type host struct {
	env      spml.Env
	desk     *handout.Desk // nil if no other segment is to be mapped
	segments [][]byte      // by rank
}

func newHost(env spml.Env, c *ucx.Context) (h *host, err error) {
	h = &host{env: env, segments: make([][]byte, env.Size)}
	h.segments[env.Rank] = env.Segment.Bytes
	if mapHost.Get(env.Params) && c.SharesMemory() && env.Segment.Allocator == nil {
		h.desk, err = handout.Open(env.Rank)
	}
	return h, err
}

func (h *host) addr() string {
	if h.desk == nil {
		return ""
	}
	return h.desk.Addr()
}

func (h *host) mapAll(ctx context.Context, neighbours mca.Job) error {
	if h.desk == nil {
		return nil
	}
	files, err := h.desk.Exchange(ctx, neighbours, h.env.Segment.File)
	for i, file := range files {
		if file != nil {
			segment, mapErr := shm.Map(file, 0, len(h.env.Segment.Bytes))
			h.segments[neighbours.Peers[i].Rank], err = segment, errors.Join(err, mapErr, file.Close())
		}
	}
	return err
}

func (h *host) close() (err error) {
	if h.desk != nil {
		err = h.desk.Close()
	}
	for rank, segment := range h.segments {
		if segment != nil && rank != h.env.Rank {
			err = errors.Join(err, shm.Unmap(segment))
		}
	}
	return err
}
