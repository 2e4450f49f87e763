package btl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/tlslink"
)

const (
	// headStart is how long a way is tried alone, before the next joins it.
	headStart = 250 * time.Millisecond
	// redials is how often a way is tried again when the other end hangs up, as a
	// rank does on a dialler that is slow. The pauses double from firstPause.
	redials    = 8
	firstPause = 4 * time.Millisecond
)

// Dial sets no limit on the handshake: a peer that has taken the connection and
// is silent may be stopped, or not yet started.
func (m *streamModule) Dial(ctx context.Context, p Peer, lane Lane) (Link, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(m.life, func() { cancel(mca.ErrClosed) })()
	select {
	case <-m.started:
	case <-ctx.Done():
		return Link{}, context.Cause(ctx)
	}
	r := &race{module: m, peer: p, lane: lane, baton: make(chan struct{}, 1)}
	link, err := r.run(ctx, m.streams.Ways(p))
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return link, err
}

// race is one dial.
type race struct {
	module *streamModule
	peer   Peer
	lane   Lane
	baton  chan struct{} // filled by the way that confirms, so that the peer accepts one only
}

func (r *race) run(ctx context.Context, ways []Way) (Link, error) {
	results := make(chan arrival, len(ways))
	failures := ErrUnreachable
	for begun, failed := 0, 0; failed < len(ways); {
		var next <-chan time.Time
		if begun < len(ways) {
			way := ways[begun]
			go func() {
				link, err := r.persist(ctx, way)
				results <- arrival{link: link, err: err}
			}()
			begun++
			next = time.After(headStart)
		}
		select {
		case <-next:
		case result := <-results:
			if result.err == nil {
				return result.link, nil
			}
			failed++
			if failed == 1 {
				failures = result.err
			} else {
				failures = fmt.Errorf("%w; %w", failures, result.err)
			}
		}
	}
	return Link{}, failures
}

func (r *race) persist(ctx context.Context, way Way) (Link, error) {
	for try := 0; ; try++ {
		link, err := r.try(ctx, way)
		if try == redials || !tlslink.HungUp(err) {
			return link, err
		}
		select {
		case <-time.After(firstPause << try):
		case <-ctx.Done():
			return Link{}, err
		}
	}
}

func (r *race) try(ctx context.Context, way Way) (Link, error) {
	conn, err := connect(ctx, way)
	if err != nil {
		return Link{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := r.shakeHands(ctx, conn); err != nil {
		return Link{}, fmt.Errorf("handshake with %v: %w", conn.RemoteAddr(), err)
	}
	link, err := linkOf(conn)
	if err != nil {
		<-r.baton
	}
	return link, err
}

// connect waits out a Unix socket's full backlog, which TCP does by itself.
func connect(ctx context.Context, way Way) (net.Conn, error) {
	for {
		conn, err := way(ctx)
		if !errors.Is(err, syscall.EAGAIN) || ctx.Err() != nil {
			return conn, err
		}
		time.Sleep(firstPause)
	}
}

func (r *race) shakeHands(ctx context.Context, conn net.Conn) error {
	proof, err := challenge(conn, r.module.secret, r.module.env.Rank, r.peer.Rank, r.lane)
	if err != nil {
		return err
	}
	select {
	case r.baton <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err = confirm(conn, proof)
	if err != nil {
		<-r.baton
	}
	return err
}
