package stack

import (
	"errors"
	"fmt"
)

// CheckResilient names a selected btl that would end the rank with its peer: one
// that carries each message itself, and cannot be made to let go of a buffer.
func (st *Stack) CheckResilient() error {
	for _, t := range st.router.transports {
		if t.Relays && len(t.won) > 0 {
			return fmt.Errorf("%s cannot outlive a rank, as btl/sm and btl/tcp can; give --mca btl self,sm,tcp: %w", t, errors.ErrUnsupported)
		}
	}
	return nil
}
