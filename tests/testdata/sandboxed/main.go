// Command sandboxed passes long messages back and forth. Its argument may name the
// action of a seccomp filter for rank 1, or be "fault" for a message to a bad buffer.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/testing/seccomp"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mpi"
)

const size = 300_000

func main() {
	if action, ok := seccomp.Actions[os.Args[1]]; ok && os.Getenv("PMI_RANK") == "1" {
		if err := seccomp.Filter(action, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV); err != nil {
			log.Fatal(err)
		}
		fmt.Println("filtered")
	}
	mpi.Main(func(w *mpi.Comm) error {
		if os.Args[1] == "fault" {
			if err := pingPong(w); err != nil { // so that each rank has seen the other join
				return err
			}
			if err := sendToBadBuffer(w); !errors.Is(err, errkey.BadBuffer) {
				return errors.Join(errors.New("the bad buffer was not reported"), err)
			}
		}
		return pingPong(w)
	})
}

func sendToBadBuffer(w *mpi.Comm) error {
	if w.Rank() == 0 {
		return mpi.Send(w, make([]byte, size), 1, 0)
	}
	readOnly, err := unix.Mmap(-1, 0, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	_, err = mpi.Recv(w, readOnly, 0, 0)
	return err
}

func pingPong(w *mpi.Comm) error {
	got, peer := make([]byte, size), 1-w.Rank()
	for turn := range 40 {
		want := bytes.Repeat([]byte{byte(turn), 1, 2}, size/3)
		if turn%2 == w.Rank() {
			if err := mpi.Send(w, want, peer, 0); err != nil {
				return err
			}
			continue
		}
		if _, err := mpi.Recv(w, got, peer, 0); err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return fmt.Errorf("message %d arrived wrong", turn)
		}
	}
	return nil
}
