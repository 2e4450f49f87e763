package main

import (
	"bytes"
	"errors"
	"log"
	"os"

	"github.com/gomca/gomca/mpi"
)

// freed frees both ends of a short and a long message, and leaves them to Finalize.
// With a second argument there is also a receive that nothing matches.
func freed() {
	sent := [][]byte{{7}, bytes.Repeat([]byte{7}, 3e6)}
	got, rank := [][]byte{{0}, make([]byte, 3e6)}, 0
	mpi.Main(func(w *mpi.Comm) (err error) {
		for tag := range sent {
			if rank = w.Rank(); rank == 0 {
				err = errors.Join(err, mpi.Isend(w, sent[tag], 1, tag).Free())
			} else {
				err = errors.Join(err, mpi.Irecv(w, got[tag], 0, tag).Free())
			}
		}
		if len(os.Args) > 2 {
			err = errors.Join(err, mpi.Irecv(w, []byte{0}, mpi.AnySource, 9).Free())
		}
		return err
	})
	for tag := range sent {
		if rank == 1 && !bytes.Equal(got[tag], sent[tag]) {
			log.Fatalf("the message of %d bytes has not arrived", len(sent[tag]))
		}
	}
}
