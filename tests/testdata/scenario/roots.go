package main

import (
	"os"

	"github.com/gomca/gomca/mpi"
)

// roots has both ranks take themselves for the root, of the world or of an intercommunicator.
func roots(w *mpi.Comm) error {
	if os.Args[2] == "world" {
		return mpi.Bcast(w, []int{1}, w.Rank())
	}
	both, err := w.Self().IntercommCreate(0, w, 1-w.Rank(), 0)
	if err != nil {
		return err
	}
	return mpi.Bcast(both, []int{1}, mpi.Root)
}
