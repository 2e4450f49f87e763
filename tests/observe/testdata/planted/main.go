// Planted runs the scene that its first argument names. Each has a fault for the tools to find.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

var scenes = map[string]func(*mpi.Comm) error{
	"late": late, "sender": sender, "receiver": receiver, "funnel": funnel, "chatter": chatter,
	"ring": ring, "objects": objects, "stuck": stuck, "abort": abort, "killed": killed, "held": held, "hostile": hostile,
}

func main() { mpi.Main(scenes[os.Args[1]]) }

var round int

// lag makes one rank late: it goes on 0.25 s after all the others have. They
// tell it through files in the working directory, which no profile sees.
func lag(w *mpi.Comm, rank int) {
	round++
	if w.Rank() != rank {
		_ = os.WriteFile(fmt.Sprintf("%d.%d", round, w.Rank()), nil, 0o600)
		return
	}
	for gone := []string{}; len(gone) < w.Size()-1; time.Sleep(time.Millisecond) {
		gone, _ = filepath.Glob(fmt.Sprintf("%d.*", round))
	}
	time.Sleep(250 * time.Millisecond)
}

func late(w *mpi.Comm) (err error) {
	sum := []float64{1}
	for range 4 {
		lag(w, 3)
		err = cmp.Or(err, mpi.Allreduce(w, sum, sum, mpi.Sum)) // site: late
	}
	return err
}

func sender(w *mpi.Comm) (err error) {
	for range 4 {
		lag(w, 1)
		if w.Rank() == 1 {
			err = cmp.Or(err, mpi.Send(w, []int{1}, 0, 0))
		} else {
			_, failure := mpi.Irecv(w, []int{0}, mpi.AnySource, 0).Wait() // site: sender
			err = cmp.Or(err, failure)
		}
	}
	return err
}

func receiver(w *mpi.Comm) (err error) {
	data := make([]byte, 1<<20)
	for range 4 {
		lag(w, 1)
		if w.Rank() == 0 {
			err = cmp.Or(err, mpi.Send(w, data, 1, 0)) // site: receiver
		} else {
			_, failure := mpi.Recv(w, data, 0, 0)
			err = cmp.Or(err, failure)
		}
	}
	return err
}

func funnel(w *mpi.Comm) (err error) {
	data := make([]byte, 1<<20)
	for range 4 {
		lag(w, 0)
		if w.Rank() != 0 {
			err = cmp.Or(err, mpi.Send(w, data, 0, 0))
			continue
		}
		for source := 1; source < w.Size(); source++ {
			_, failure := mpi.Recv(w, data, source, 0)
			err = cmp.Or(err, failure)
		}
	}
	return err
}

func chatter(w *mpi.Comm) (err error) {
	for range 1_000_000 {
		err = cmp.Or(err, mpi.Send(w, []int{}, mpi.ProcNull, 0)) // site: chatter
	}
	return err
}

// ring sends 10 messages of 8 bytes and 10 of 100,000 to the next rank, from two goroutines.
func ring(w *mpi.Comm) error {
	next, previous := (w.Rank()+1)%w.Size(), (w.Rank()+w.Size()-1)%w.Size()
	pass := func(size, tag int) (err error) {
		out, in := make([]byte, size), make([]byte, size)
		for range 10 {
			recv := mpi.Irecv(w, in, previous, tag)
			err = cmp.Or(err, mpi.Send(w, out, next, tag), mpi.WaitAll(recv)) // site: ring
		}
		return err
	}
	other := make(chan error)
	go func() { other <- pass(8, 1) }()
	return cmp.Or(pass(100_000, 2), <-other)
}

// objects moves 24 bytes to the next rank's window, 16 to its heap and 40 to a file.
func objects(w *mpi.Comm) error {
	next := (w.Rank() + 1) % w.Size()
	half, err := w.Split(w.Rank()%2, 0) // site: split
	win, winErr := mpi.AllocateWin[int64](w, 3)
	file, fileErr := w.OpenFile("data", mpi.ModeCreate|mpi.ModeWriteOnly)
	pes, shmemErr := shmem.Init()
	if err := errors.Join(err, winErr, fileErr, shmemErr); err != nil {
		return err
	}
	heap, err := shmem.Alloc[int64](pes, 2)
	err = errors.Join(err, win.Fence(), win.Put([]int64{1, 2, 3}, next, 0), win.Fence()) // site: window
	_, fileErr = mpi.FileWriteAll(file, make([]int64, 5), int64(5*w.Rank()))             // site: file
	err = errors.Join(err, heap.PutValue(next, 0, 7), pes.Barrier())                     // site: heap
	old, shmemErr := shmem.FetchAdd(heap, next, 0, 1)
	if old != 7 || win.Local()[2] != 3 {
		return fmt.Errorf("the heap had %d, and the window has %v", old, win.Local())
	}
	return errors.Join(err, fileErr, shmemErr, file.Close(), win.Free(), half.Free(), pes.Finalize())
}

func stuck(w *mpi.Comm) error {
	fmt.Println("stuck")
	_, err := mpi.Recv(w, []int{0}, 1-w.Rank(), 5) // site: stuck
	return err
}

// failAfter has rank 1 fail, once rank 0 has made a call that its reports may not have had yet.
func failAfter(w *mpi.Comm, fail func()) error {
	if w.Rank() == 0 {
		_ = mpi.Send(w, []int{0}, 1, 0) // site: last words
		time.Sleep(time.Minute)
	}
	_, _ = mpi.Recv(w, []int{0}, 0, 0)
	fail()
	time.Sleep(time.Minute)
	return nil
}

func abort(w *mpi.Comm) error { return failAfter(w, func() { w.Abort(7, "<b>no good</b>") }) }

func killed(w *mpi.Comm) error {
	return failAfter(w, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
}

// held keeps the other ranks waiting until rank 0 has read a line.
func held(w *mpi.Comm) error {
	if err := ring(w); err != nil {
		return err
	}
	if w.Rank() == 0 {
		fmt.Println("held")
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
	}
	return hostile(w)
}

// hostile makes a call from a file whose name is markup, and a terminal's command.
func hostile(w *mpi.Comm) error {
//line <img src=x onerror=alert(1)>[2J.go:1
	return w.Barrier()
}
