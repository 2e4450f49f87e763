package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/gomca/gomca/mpi"
)

// sessions uses one before Init, one beside it and one after Finalize. Only the rank that
// makes a file has the first of all, which waits for nobody.
func sessions() error {
	if first, err := os.OpenFile("first", os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		s, err := mpi.NewSession()
		err = errors.Join(err, first.Close(), s.Close())
		if err != nil {
			return err
		}
	}
	if err := sumInSession("before"); err != nil {
		return err
	}
	if _, err := mpi.Init(); err != nil {
		return err
	}
	if err := errors.Join(sumInSession("beside"), mpi.Finalize(), sumInSession("after")); err != nil {
		return err
	}
	if _, err := mpi.Init(); !errors.Is(err, mpi.ErrFinalized) {
		return fmt.Errorf("Init after Finalize gave %w", err)
	}
	return nil
}

// sumInSession adds up the ranks but the last.
func sumInSession(tag string) error {
	s, err := mpi.NewSession()
	if err != nil {
		return err
	}
	all, err := s.Group(mpi.WorldSet)
	if err != nil {
		return err
	}
	some, err := all.Excl(all.Size() - 1)
	if err != nil {
		return err
	}
	c, err := s.NewComm(some, tag)
	if c != nil {
		sum := []int{c.Rank()}
		err = mpi.Allreduce(c, sum, sum, mpi.Sum)
		if c.Rank() == 0 {
			fmt.Println(tag, sum[0])
		}
	}
	return errors.Join(err, s.Close())
}
