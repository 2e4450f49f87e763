// Job is a rank that uses the runtime without package mpi. Its argument names what it does.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/tests/testdata/files"
)

var scenarios = map[string]func(*core.Process){"greet": greet, "survive": survive, "die": die, "grow": grow, "late": late}

func main() {
	log.SetFlags(log.Lshortfile)
	if os.Args[1] != "greet" {
		mca.Link(files.Component)
	}
	p, err := core.Init(nil)
	check(err)
	scenarios[os.Args[1]](p)
	check(p.Finalize())
	fmt.Println("done")
}

func check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		_ = log.Output(2, err.Error())
		os.Exit(1)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// sizes take each protocol.
var sizes = []int{1, 3000, 1 << 20}

// ring passes messages round the ranks of a communicator.
func ring(c *core.Comm, rank, size int) error {
	from := (rank + size - 1) % size
	for _, length := range sizes {
		got := make([]byte, length)
		send := c.Isend(bytes.Repeat([]byte{byte(rank)}, length), (rank+1)%size, 0)
		status, err := c.Recv(got, 1, core.AnySource, 0)
		if err := errors.Join(err, errorOf(send.Wait())); err != nil {
			return err
		}
		if status.Source != from || bytes.Count(got, []byte{byte(from)}) != length {
			return fmt.Errorf("rank %d got %+v, beginning %v", rank, status, got[:1])
		}
	}
	return nil
}

// greet runs with no bootstrap linked but the usual ones.
func greet(p *core.Process) {
	number, universe, err := p.Application()
	check(err, ring(p.NewComm(0, p.World()), p.Rank(), p.Size()))
	fmt.Println(p.Rank(), "of", p.Size(), number, universe)
}
