package oshmem

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// The classes of error that a call can return. Package shmem documents them.
var (
	ErrArg      = core.ErrArg
	ErrPE       = errors.New("invalid PE")
	ErrRange    = errors.New("outside the allocation")
	ErrAlign    = errors.New("misaligned")
	ErrFreed    = errors.New("not allocated")
	ErrMismatch = errors.New("the PEs disagree")
	ErrNoMemory = errors.New("out of symmetric memory")
	ErrTeam     = errors.New("invalid team")
	ErrContext  = errors.New("invalid context")
	ErrLock     = errors.New("invalid use of a lock")

	ErrFinalized = fmt.Errorf("OpenSHMEM has been finalized: %w", mca.ErrClosed)
)

var (
	errNoBlock   = fmt.Errorf("%w: the object did not come from the symmetric heap", ErrFreed)
	errFreed     = fmt.Errorf("%w: the object has been freed", ErrFreed)
	errNoContext = fmt.Errorf("%w: it is nil, or has been destroyed", ErrContext)
	errNoTeam    = fmt.Errorf("%w: it is nil, or has been destroyed", ErrTeam)

	errComparison     = fmt.Errorf("%w: the comparison is none of EQ, NE, LT, LE, GT and GE", ErrArg)
	errDefaultContext = fmt.Errorf("%w: the default context cannot be destroyed", ErrContext)
)

func errPE(pe, npes int) error {
	return fmt.Errorf("%w %d: the team has PEs 0 to %d", ErrPE, pe, npes-1)
}
