package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

var hangs = map[string]func(w *mpi.Comm, next, previous int) error{
	"tags": func(w *mpi.Comm, next, previous int) error {
		own, err := w.Dup()
		if err != nil {
			return err
		}
		out, in := make([]byte, 1<<20), make([]byte, 1<<20)
		return mpi.WaitAll(mpi.Irecv(own, in, previous, 2), mpi.Isend(own, out, next, 1))
	},
	"collective": func(w *mpi.Comm, _, _ int) error {
		if w.Rank() == 2 {
			return mpi.Ssend(w, []int32{1}, 0, 3)
		}
		return mpi.Allreduce(w, []int{1}, []int{0}, mpi.Sum)
	},
	"finalize": func(w *mpi.Comm, _, _ int) error {
		if w.Rank() < 2 {
			_, err := mpi.Probe[int](w, 1-w.Rank(), mpi.AnyTag)
			return err
		}
		return nil
	},
	"absent": func(w *mpi.Comm, _, _ int) error {
		switch w.Rank() {
		case 1:
			time.Sleep(time.Minute)
		case 2:
			return syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
		_, err := mpi.Recv(w, []int{}, mpi.AnySource, 0)
		return err
	},
	"polling": func(w *mpi.Comm, next, _ int) error {
		for {
			if _, _, err := mpi.Iprobe[int](w, next, 5); err != nil {
				return err
			}
		}
	},
	"busy": func(w *mpi.Comm, _, _ int) error { return pingPong(w, 0, 1<<40) },
}

// hang never ends, in the way that the second argument says.
func hang(w *mpi.Comm) error {
	if err := w.Barrier(); err != nil {
		return err
	}
	fmt.Println("ready")
	return hangs[os.Args[2]](w, (w.Rank()+1)%w.Size(), (w.Rank()+w.Size()-1)%w.Size())
}

// create makes communicators for ever, and is ready once their contexts are being reused.
func create(w *mpi.Comm) error {
	for made := 0; ; made++ {
		c, err := w.Dup()
		if err != nil {
			return err
		}
		if err := c.Free(); err != nil {
			return err
		}
		if made == 1<<14 {
			fmt.Println("ready")
		}
	}
}

// traffic has rank 0 be late, and then send rank 1 a thousand small messages and a large one.
func traffic(w *mpi.Comm) (err error) {
	if w.Rank() == 0 {
		time.Sleep(1500 * time.Millisecond)
	}
	for i := 0; i <= 1000 && err == nil; i++ {
		if buf := make([]byte, 8+i/1000*(1e6-8)); w.Rank() == 0 {
			err = mpi.Send(w, buf, 1, 0)
		} else {
			_, err = mpi.Recv(w, buf, 0, 0)
		}
	}
	return err
}

// flag leaves PE 0 waiting for a word that nobody sets, and the others waiting for PE 0.
func flag(w *shmem.World) error {
	word, err := shmem.Alloc[int32](w, 1)
	fmt.Println("ready")
	if err == nil && w.PE() == 0 {
		word.Local()[0] = -4
		_, err = shmem.WaitUntil(word, 0, shmem.GE, 5)
	}
	return errors.Join(err, w.Barrier())
}

// puts makes as many puts of 1000 bytes as the second argument says.
func puts(w *shmem.World) error {
	count, _ := strconv.Atoi(os.Args[2])
	block, err := shmem.Alloc[byte](w, 1000)
	for ; count > 0 && err == nil; count-- {
		err = block.Put((w.PE()+1)%w.NPEs(), 0, make([]byte, 1000))
	}
	return err
}
