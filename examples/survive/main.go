// Survive solves Laplace's equation on a square by Jacobi's method, while ranks die.
// The survivors replace them, and all go on from the latest checkpoint, of which every
// rank holds a copy in memory. Kill any ranks you like, or have -kill do it.
//
//	mcarun -n 4 --with-ft ulfm survive [-size 200] [-steps 20000] [-every 200] [-kill 3]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"syscall"

	"github.com/gomca/gomca/mpi"
)

var (
	size  = flag.Int("size", 200, "unknowns along a side")
	steps = flag.Int("steps", 20000, "the step to stop at")
	every = flag.Int("every", 200, "steps between checkpoints")
	kills = flag.Int("kill", 0, "how many of the first ranks kill themselves on the way")
)

func main() { mpi.Main(run) }

func run(world *mpi.Comm) error {
	flag.Parse()
	c, dieAt := world.Rejoin(), -1
	if c == nil { // this is one of the first ranks
		c = world
		if world.Rank() < *kills {
			dieAt = *steps * (1 + world.Rank()) / (1 + *kills)
		}
	}
	if *size < c.Size() || *size > 1<<13 || *every < 1 {
		return errors.New("want a -size from the number of ranks up to 8192, and -every of 1 or more")
	}
	saved := newGrid(*size)
	for {
		err := solve(c, saved, dieAt)
		if errors.Is(err, mpi.ErrProcFailed) || errors.Is(err, mpi.ErrRevoked) {
			err = cmp.Or(c.Revoke(), err) // which releases the ranks that wait for this one
		} else if err != nil {
			return err
		}
		// No rank may leave while another needs it for a repair.
		if done, failure := c.Agree(err == nil); done && failure == nil {
			return nil
		}
		c, err = c.Repair(mpi.Command{})
		if err != nil {
			return err
		}
	}
}

// solve goes on from the latest checkpoint that any rank has.
func solve(c *mpi.Comm, saved *grid, dieAt int) error {
	if err := saved.share(c); err != nil {
		return err
	}
	if c.Rank() == 0 {
		fmt.Printf("%d ranks start at step %d\n", c.Size(), saved.step)
	}
	now, next := saved.clone(), saved.clone()
	for now.step < *steps {
		if now.step == dieAt {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		if err := now.relax(c, next); err != nil {
			return err
		}
		now, next = next, now
		if now.step%*every == 0 || now.step == *steps {
			if err := now.gather(c); err != nil {
				return err
			}
			*saved = *now.clone()
		}
	}
	if c.Rank() == 0 {
		fmt.Printf("the mean temperature at step %d is %v\n", now.step, now.mean())
	}
	return nil
}
