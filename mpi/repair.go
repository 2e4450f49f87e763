package mpi

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// repairTries is how often in a row the same ranks try to get replacements.
const repairTries = 5

// Repair revokes and frees c, and returns a communicator of the same size, in which
// newly spawned processes have the ranks of those that failed. The survivors keep theirs.
// Each survivor calls it, and each replacement calls [Comm.Rejoin].
//
// Command's Ranks is ignored, and an empty Path means this program with its arguments.
// Repair outlives any failure that comes meanwhile, though the result may then have a failed
// rank again. It fails, on every rank, if the command will not start. The world cannot be
// freed, and is only revoked.
func (c *Comm) Repair(command Command) (*Comm, error) {
	if err := c.inner().Check(); err != nil {
		return nil, err
	}
	if c.IsInter() {
		return nil, fmt.Errorf("%w: Repair needs an intracommunicator", ErrComm)
	}
	if command.Path == "" {
		command.Path, command.Args = thisProgram(), os.Args[1:]
	}
	if err := c.Revoke(); err != nil {
		return nil, err
	}
	defer c.Free() //nolint:errcheck // only the world refuses
	var cause error
	for tries, survivors := 0, c.Size(); tries < repairTries; tries++ {
		shrunk, err := c.Shrink()
		if err != nil || shrunk.Size() == c.Size() {
			return shrunk, err
		}
		if shrunk.Size() < survivors {
			tries, survivors = 0, shrunk.Size()
		}
		var whole *Comm
		whole, cause = c.refill(shrunk, command)
		if err := shrunk.Free(); err != nil || whole != nil {
			return whole, err
		}
	}
	return nil, fmt.Errorf("cannot replace the failed ranks: %w", cause)
}

func thisProgram() string {
	path, err := os.Executable()
	if err != nil {
		return os.Args[0]
	}
	return path
}

// refill is one try of Repair. It succeeds on all of shrunk's ranks, or on none.
func (c *Comm) refill(shrunk *Comm, command Command) (*Comm, error) {
	vacant := make([]int, c.Size())
	for rank := range vacant {
		vacant[rank] = rank
	}
	survivors, err := shrunk.Group().TranslateRanks(vacant[:shrunk.Size()], c.Group())
	if err != nil {
		return nil, err
	}
	vacant = slices.DeleteFunc(vacant, func(rank int) bool {
		_, survives := slices.BinarySearch(survivors, rank)
		return survives
	})
	command.Ranks = len(vacant)
	inter, err := shrunk.Spawn(0, command)
	defer inter.Free() //nolint:errcheck // it may be nil
	err = allSucceeded(shrunk, err)
	if err != nil {
		_ = inter.Revoke() // for the replacements, if this rank has met them
		return nil, err
	}
	whole, err := interleave(inter, c.Rank(), vacant)
	err = allSucceeded(shrunk, err)
	_, _ = inter.Agree(err == nil) // which tells the replacements; a failure is for the next Repair
	if err != nil {
		_ = whole.Free() // it may be nil
		return nil, err
	}
	return whole, nil
}

var errElsewhere = fmt.Errorf("%w: another rank has met a failure", ErrProcFailed)

// allSucceeded is nil on every rank or on none.
func allSucceeded(c *Comm, err error) error {
	if all, _ := c.Agree(err == nil); err == nil && !all { // the answer counts, whoever has failed
		return errElsewhere
	}
	return err
}

// interleave makes one communicator of survivors, who have a rank in it, and of
// replacements, who have Undefined and are told the vacant ranks.
func interleave(inter *Comm, rank int, vacant []int) (*Comm, error) {
	merged, err := inter.Merge(rank == Undefined)
	if err != nil {
		return nil, err
	}
	defer merged.Free() //nolint:errcheck // it has not been freed
	if err := Bcast(merged, vacant, 0); err != nil {
		return nil, err
	}
	if rank == Undefined {
		rank = vacant[inter.Rank()]
	}
	return merged.Split(0, rank)
}

// Rejoin is how a replacement gets the communicator of [Comm.Repair]. It returns nil in a
// job that was not spawned. If a failure spoils the repair, Rejoin ends the process, since
// the survivors start again with other replacements.
func (c *Comm) Rejoin() *Comm {
	parent := c.Parent()
	if parent == nil {
		return nil
	}
	whole, err := interleave(parent, Undefined, make([]int, parent.Size()))
	if err == nil {
		if wanted, _ := parent.Agree(true); !wanted { // a failure is for the next Repair
			err = errElsewhere
		}
	}
	err = errors.Join(err, parent.Free())
	if err != nil {
		fmt.Fprintf(os.Stderr, "gomca: a replacement is stopping, since its repair has failed: %v\n", err)
		os.Exit(1)
	}
	return whole
}
