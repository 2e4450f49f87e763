package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gomca/gomca/mpi"
)

// target has rank 1 sleep while it holds a lock. Rank 0 waits for that lock, and the
// other ranks access rank 1's memory for a minute.
func target(w *mpi.Comm) error {
	win, err := mpi.CreateWin(w, make([]int64, 1<<16))
	if err != nil {
		return err
	}
	if w.Rank() == 1 {
		err = win.Lock(0)
	}
	if err := errors.Join(err, w.Barrier()); err != nil {
		return err
	}
	fmt.Println("rank", w.Rank(), "pid", os.Getpid())
	switch w.Rank() {
	case 0:
		return win.Lock(0)
	case 1:
		time.Sleep(time.Minute)
		return nil
	}
	values := make([]int64, 1<<16)
	for begin := time.Now(); err == nil && time.Since(begin) < time.Minute; {
		err = errors.Join(win.LockShared(1), mpi.Accumulate(win, values, 1, 0, mpi.Sum), win.Unlock(1))
	}
	return err
}

// writer makes collective writes for a minute, to the file that the second argument names.
func writer(w *mpi.Comm) error {
	file, err := w.OpenFile(os.Args[2], mpi.ModeCreate|mpi.ModeWriteOnly)
	if err != nil {
		return err
	}
	err = file.SetView(int64(8*w.Rank()), mpi.FileStrided[int64](1, w.Size()))
	fmt.Println("rank", w.Rank(), "pid", os.Getpid())
	values := make([]int64, 1<<16)
	for begin := time.Now(); err == nil && time.Since(begin) < time.Minute; {
		_, err = mpi.FileWriteAll(file, values, 0)
	}
	return err
}
