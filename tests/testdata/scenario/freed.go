package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"slices"

	"github.com/gomca/gomca/mpi"
)

// freed frees both ends of some messages, and leaves them to Finalize. They are a
// short and a long one, or with the argument "eager" many that need no receive to
// be sent. With "unmatched" there is also a receive that nothing matches.
func freed() {
	sizes := []int{1, 3e6}
	if slices.Contains(os.Args, "eager") {
		sizes = slices.Repeat([]int{32 << 10}, 12)
	}
	got := map[int][]byte{}
	mpi.Main(func(w *mpi.Comm) (err error) {
		if slices.Contains(os.Args, "eager") {
			err = w.Barrier() // only a link that exists has an eager limit that high
		}
		for tag, size := range sizes {
			if w.Rank() == 0 {
				err = errors.Join(err, mpi.Isend(w, bytes.Repeat([]byte{7}, size), 1, tag).Free())
			} else {
				got[tag] = make([]byte, size)
				err = errors.Join(err, mpi.Irecv(w, got[tag], 0, tag).Free())
			}
		}
		if slices.Contains(os.Args, "unmatched") {
			err = errors.Join(err, mpi.Irecv(w, []byte{0}, mpi.AnySource, 99).Free())
		}
		return err
	})
	for tag, message := range got {
		if bytes.Count(message, []byte{7}) != len(message) {
			log.Fatalf("message %d, of %d bytes, has not arrived", tag, len(message))
		}
	}
}
