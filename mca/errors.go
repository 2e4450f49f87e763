package mca

import (
	"errors"
	"fmt"
)

// The classes of error that the frameworks tell apart, for [errors.Is].
var (
	// ErrUnavailable means that a component has nothing to offer on this host.
	// It is skipped quietly, unless it was asked for by name.
	ErrUnavailable = errors.New("not available")
	// ErrPeerLost means that another rank died, or that the link to it broke.
	ErrPeerLost = errors.New("peer lost")
	// ErrProtocol means that the other side sent something malformed.
	ErrProtocol = errors.New("protocol violation")
	// ErrClosed means that the module or the job has been shut down.
	ErrClosed = errors.New("closed")
)

// Unavailable is how Open declines: the reason is shown on request.
func Unavailable(reason error) error {
	return fmt.Errorf("%w: %w", ErrUnavailable, reason)
}

// PeerLost reports that rank is gone. It is an [ErrPeerLost].
type PeerLost struct {
	Rank  int
	Cause error
}

func (e *PeerLost) Error() string { return fmt.Sprintf("lost rank %d: %v", e.Rank, e.Cause) }

// Unwrap returns the class and the cause.
func (e *PeerLost) Unwrap() []error { return []error{ErrPeerLost, e.Cause} }
