// Command scenario is the ranks' side of the job tests. Its argument names a scenario.
package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

var scenarios = map[string]func(*mpi.Comm) error{
	"exchange":   exchange,
	"stall":      stall,
	"stream":     stream,
	"fail":       fail,
	"barriers":   barriers,
	"idle":       idle,
	"flood":      flood,
	"overlap":    overlap,
	"goroutines": goroutines,
	"roots":      roots,
	"deep":       deep,
	"huge":       huge,
	"uncopiable": uncopiable,
	"hang":       hang,
	"traffic":    traffic,
	"create":     create,
	"desert":     desert,
	"outlast":    outlast,
	"target":     target,
	"writer":     writer,
}

var oneSided = map[string]func(*shmem.World) error{"flag": flag, "puts": puts, "desert-pe": desertPE}

func main() {
	if os.Args[1] == "visit" {
		visit(os.Args[2:])
		return
	}
	if os.Args[1] == "unwind" {
		fmt.Println(unwind(os.Args[2]))
		return
	}
	if f := map[string]func() error{"sessions": sessions, "tuned": tuned}[os.Args[1]]; f != nil {
		if err := f(); err != nil {
			panic(err)
		}
		return
	}
	if os.Args[1] == "freed" {
		freed()
		return
	}
	if f := oneSided[os.Args[1]]; f != nil {
		shmem.Main(f)
		return
	}
	mpi.Main(func(w *mpi.Comm) error { return scenarios[os.Args[1]](w) })
}

// exchange has every rank send every rank a message, of sizes that take each protocol.
func exchange(w *mpi.Comm) error {
	sizes := []int{0, 1, 25, 700, 3000, 40_000}
	size := func(from, to int) int { return sizes[(from*5+to)%len(sizes)] }
	var requests []mpi.Request
	in := make([][]int32, w.Size())
	for peer := range w.Size() {
		out := make([]int32, size(w.Rank(), peer))
		for i := range out {
			out[i] = int32(w.Rank()<<24 + peer<<16 + i)
		}
		in[peer] = make([]int32, size(peer, w.Rank()))
		requests = append(requests, mpi.Isend(w, out, peer, 1), mpi.Irecv(w, in[peer], peer, 1))
	}
	if err := mpi.WaitAll(requests...); err != nil {
		return err
	}
	for peer, got := range in {
		for i, v := range got {
			if v != int32(peer<<24+w.Rank()<<16+i) {
				return fmt.Errorf("element %d from rank %d is %#x", i, peer, v)
			}
		}
	}
	half, err := w.Split(w.Rank()%2, -w.Rank())
	if err != nil {
		return err
	}
	sums := []int{w.Rank(), 0}
	if half.Rank() == 0 {
		sums[1] = half.Size()
	}
	if err := errors.Join(mpi.Allreduce(w, sums, sums, mpi.Sum), mpi.Bcast(w, sums, w.Size()-1), w.Barrier()); err != nil {
		return err
	}
	if w.Rank() == 0 {
		fmt.Println("sum", sums[0], "of", sums[1])
	}
	return nil
}

// stall leaves rank 1 asleep, and the others waiting for it.
func stall(w *mpi.Comm) error {
	if err := w.Barrier(); err != nil {
		return err
	}
	fmt.Println("rank", w.Rank(), "pid", os.Getpid())
	if w.Rank() == 1 {
		time.Sleep(time.Minute)
	}
	return w.Barrier()
}

// stream keeps large messages on their way round a ring for a minute.
func stream(w *mpi.Comm) error {
	out, in := make([]byte, 4<<20), make([]byte, 4<<20)
	for begin, first := time.Now(), true; time.Since(begin) < time.Minute; first = false {
		err := mpi.WaitAll(mpi.Isend(w, out, (w.Rank()+1)%w.Size(), 0), mpi.Irecv(w, in, mpi.AnySource, 0))
		if err != nil {
			return err
		}
		if first {
			fmt.Println("rank", w.Rank(), "pid", os.Getpid())
		}
	}
	return nil
}

// fail has rank 1 end as the second argument says, while the others wait for it.
func fail(w *mpi.Comm) error {
	if w.Rank() == 1 {
		switch os.Args[2] {
		case "error":
			return errors.New("the mesh is empty")
		case "panic":
			panic("the mesh is empty")
		}
		os.Exit(3)
	}
	_, err := mpi.Recv(w, make([]int, 1), 1, 0)
	return err
}
