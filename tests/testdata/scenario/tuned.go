package main

import (
	"errors"
	"fmt"

	"github.com/gomca/gomca/mpi"
)

// tuned sets parameters itself, and prints some of them and some statistics.
func tuned() error {
	if err := errors.Join(mpi.SetParameter("mpi_count_traffic", "yes"), mpi.SetParameter("btl_vader_eager_limit", "2k")); err != nil {
		return err
	}
	fmt.Println(mpi.SetParameter("btl_sm_priority", "many"))
	fmt.Println(mpi.SetParameter("no_such", "1"))
	w, err := mpi.Init()
	if err != nil {
		return err
	}
	fmt.Println(mpi.SetParameter("btl", "self"))
	all, err := mpi.Parameters()
	for _, p := range all {
		fmt.Printf("%s=%s\n", p.Name, p.Value)
	}
	err = errors.Join(err, mpi.Send(w, []int32{1, 2, 3}, 0, 0))
	for _, s := range w.Statistics() {
		fmt.Printf("%s=%d\n", s.Name, s.Value)
	}
	_, received := mpi.Recv(w, make([]int32, 3), 0, 0)
	return errors.Join(err, received, mpi.Finalize())
}
