package coll

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
)

// checksum finds disagreements that no rank saw, as when each takes itself for
// the root of a broadcast. A rank adds the hash of each call, times its weight in
// the communicator. The weights of a communicator add up to 0, so the sums of all
// ranks do too if they made the same calls. Nothing is kept for a communicator.
type checksum struct {
	sums     [setup + 1]uint64 // by kind of call
	reported uint64            // a bit for each kind whose error the program has been given
}

// checksums is this process's. It needs the engine's lock.
var checksums checksum

// weigh sets this rank's weight among some peers. Each job adds up its own sums, so
// those of other jobs do not count.
func (c *Comm) weigh(all []int32) {
	c.weight = 0
	for _, peer := range all {
		if !c.process.IsForeign(peer) {
			c.weight += mix(uint64(c.process.Rank())+1) - mix(uint64(peer)+1)
		}
	}
}

// recordFailure follows a call that returned an error. A program that goes on
// after that is not failed again for the same disagreement.
func (c *Comm) recordFailure(kind Kind, err error) {
	h := c.history
	h.failed[h.calls%remembered] = h.calls
	checksums.reported |= 1 << kind
	other, differs := errors.AsType[*otherCall](err)
	switch {
	case !differs:
	case other.kind == setup || kind == setup: // which calls they were is unknown
		checksums.reported = ^uint64(0)
	default:
		checksums.reported |= 1 << other.kind
	}
}

// compareChecksums runs on every rank, in Finalize.
func compareChecksums(p *core.Process) error {
	p.Engine.Lock()
	own := checksums
	p.Engine.Unlock()
	all, err := p.Allgather(elem.BytesOf(&own))
	if err != nil {
		return err
	}
	var total checksum
	for _, data := range all {
		if len(data) == 0 {
			return nil // that rank has died
		}
		var theirs checksum
		copy(elem.BytesOf(&theirs), data)
		total.reported |= theirs.reported
		for kind, sum := range theirs.sums {
			total.sums[kind] += sum
		}
	}
	var kinds []string
	for kind := range setup {
		if total.sums[kind] != 0 && total.reported&(1<<kind) == 0 {
			kinds = append(kinds, kind.String())
		}
	}
	if kinds == nil {
		return nil
	}
	return fmt.Errorf("%w: the ranks disagreed in a call of %s, so its result was wrong: "+
		"all ranks of a communicator must make the same collectives in the same order, with the same root, operation and length",
		core.ErrArg, strings.Join(kinds, " or "))
}
