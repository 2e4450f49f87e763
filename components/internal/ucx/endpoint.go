//go:build ucx && cgo

package ucx

import (
	"context"
	"errors"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/lifeline"
)

// Endpoint is a context with one worker, for tagged messages.
type Endpoint struct {
	*Worker
	// TCP is UCX's use of TCP, if it has any.
	TCP lifeline.TCP
}

// OpenEndpoint is [Open] and [Context.NewWorker].
func OpenEndpoint(env mca.Env) (*Endpoint, error) {
	c, err := Open(env, Tags)
	if err != nil {
		return nil, err
	}
	opened := lifeline.FindTCP(env.Params)
	w, err := c.NewWorker()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return &Endpoint{w, opened()}, nil
}

func (e *Endpoint) String() string { return e.context.String() }

// Synchronizes is true, since UCX has synchronous sends.
func (*Endpoint) Synchronizes() bool { return true }

// Addr is the worker's address.
func (e *Endpoint) Addr() string { return string(e.Address()) }

// Reaches refuses nobody, since UCX finds its way at the first send.
func (*Endpoint) Reaches(mca.Peer) error { return nil }

// Connect takes the peers' addresses.
func (e *Endpoint) Connect(_ context.Context, job mca.Job, lost func(int, error)) error {
	e.Lost = lost
	for _, p := range job.Peers {
		e.context.Learn(p, Place{Address: []byte(p.Addr)})
	}
	return nil
}

// Close closes the context too.
func (e *Endpoint) Close() error { return errors.Join(e.Worker.Close(), e.context.Close()) }
