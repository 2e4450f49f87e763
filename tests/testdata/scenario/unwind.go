package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

// unwind has rank 1 panic past the clean-up that a program defers, while the
// others wait for it.
func unwind(where string) error {
	w, err := mpi.Init()
	if err != nil {
		return err
	}
	switch where {
	case "nested":
		defer func() {
			if err := mpi.Finalize(); err != nil {
				log.Fatal(err)
			}
		}()
	case "recovered":
		defer func() {
			if recover() != nil {
				fmt.Println("recovered", mpi.Finalize())
			}
		}()
		time.Sleep(time.Duration(w.Rank()) * 200 * time.Millisecond)
		panic("the mesh is empty")
	default:
		defer mpi.Finalize()
	}
	crash := func(a, _ int) int {
		if w.Rank() == 1 {
			panic("the mesh is empty")
		}
		return a
	}
	switch word := []int{0}; where {
	case "shmem":
		pes, err := shmem.Init()
		if err != nil {
			return err
		}
		defer pes.Finalize()
		array, _ := shmem.Alloc[int](pes, 1)
		defer array.Free()
		_, err = shmem.WaitUntil(array, crash(0, 0), shmem.NE, 0)
		return err
	case "nested shmem":
		pes, err := shmem.Init()
		if err != nil {
			return err
		}
		defer func() { _ = pes.Finalize() }()
		array, _ := shmem.Alloc[int](pes, 1)
		defer func() { _ = array.Free() }()
		_, err = shmem.WaitUntil(array, crash(0, 0), shmem.NE, 0)
		return err
	case "reduction":
		c, _ := w.Dup()
		defer c.Free()
		return errors.Join(mpi.AllreduceFunc(c, word, word, mpi.NewFunc(crash, true)), c.Barrier())
	default:
		_, err = mpi.Recv(w, word, 1, crash(0, 0))
		return err
	}
}
