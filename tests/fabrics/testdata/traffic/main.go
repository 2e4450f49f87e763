// Command traffic keeps the link between two ranks in the state that its
// argument names, and prints "ready" once it is in it.
package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	_ "github.com/gomca/gomca/internal/testing/jobtest/fabrics" // links every fabric
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

// pause keeps a busy link from taking a CPU.
const pause = 20 * time.Millisecond

func main() {
	if os.Args[1] == "puts" {
		shmem.Main(puts)
		return
	}
	mpi.Main(func(w *mpi.Comm) error {
		if os.Args[1] == "send" {
			return send(w)
		}
		if os.Args[1] == "unmade" {
			fmt.Println("ready")
			return exchange(w)
		}
		if err := errors.Join(w.Barrier(), w.Barrier()); err != nil {
			return err
		}
		fmt.Println("ready")
		switch os.Args[1] {
		case "idle":
			_, err := mpi.Recv(w, []byte{}, mpi.AnySource, 0)
			return err
		case "stop":
			return stop(w)
		}
		return exchange(w)
	})
}

func exchange(w *mpi.Comm) (err error) {
	out, in := make([]byte, 1000), make([]byte, 1000)
	for err == nil {
		err = mpi.WaitAll(mpi.Isend(w, out, 1-w.Rank(), 0), mpi.Irecv(w, in, 1-w.Rank(), 0))
		time.Sleep(pause)
	}
	return err
}

// send has only rank 0 dial.
func send(w *mpi.Comm) error {
	message := []byte{1}
	if w.Rank() == 0 {
		err := mpi.Ssend(w, message, 1, 0)
		fmt.Println("ready")
		for err == nil {
			err = mpi.Send(w, message, 1, 0)
			time.Sleep(pause)
		}
		return err
	}
	fmt.Println("ready")
	for {
		if _, err := mpi.Recv(w, message, 0, 0); err != nil {
			return err
		}
	}
}

// stop has rank 0 fill the link to a rank 1 that is stopped.
func stop(w *mpi.Comm) (err error) {
	if w.Rank() == 1 {
		err = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
	message := make([]byte, 4000)
	for i := 0; i < 3000 && err == nil; i++ {
		if w.Rank() == 0 {
			err = mpi.Send(w, message, 1, 0)
		} else {
			_, err = mpi.Recv(w, message, 0, 0)
		}
	}
	return err
}

func puts(w *shmem.World) error {
	block, err := shmem.Alloc[byte](w, 1000)
	put := func() error { return errors.Join(block.Put(1-w.PE(), 0, make([]byte, 1000)), w.Quiet()) }
	if err == nil {
		err = errors.Join(put(), w.Barrier())
	}
	fmt.Println("ready")
	for err == nil {
		if w.PE() == 0 {
			err = put()
		}
		time.Sleep(pause)
	}
	return err
}
