package core

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// The classes of error that a call can return. Package mpi documents them.
var (
	ErrArg      = errors.New("invalid argument")
	ErrBuffer   = errors.New("invalid buffer")
	ErrComm     = errors.New("invalid communicator")
	ErrCount    = errors.New("invalid count")
	ErrOp       = errors.New("invalid operation")
	ErrRank     = errors.New("invalid rank")
	ErrRequest  = errors.New("invalid request")
	ErrRoot     = errors.New("invalid root")
	ErrTag      = errors.New("invalid tag")
	ErrTopology = errors.New("invalid topology")
	ErrTruncate = errors.New("message truncated")
	ErrType     = errors.New("invalid type")

	ErrFinalized = fmt.Errorf("MPI has been finalized: %w", mca.ErrClosed)
)

// failure words the engine's error for a caller.
func failure(err error) error {
	if errors.Is(err, mca.ErrClosed) {
		return ErrFinalized
	}
	return err
}

// blamesPeer reports whether err may be only the effect of another rank's end: a
// link was lost, or could not be made. A plugin's failure is a cause, even if it
// came to light in making a link.
func blamesPeer(err error) bool {
	return (errors.Is(err, mca.ErrPeerLost) || errors.Is(err, errkey.Connect)) && !errors.Is(err, mca.ErrPlugin) && !errors.Is(err, errkey.Altered)
}
