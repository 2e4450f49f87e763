package mpi_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gomca/gomca/mpi"
)

var (
	stormSteps = flag.Int("storm", 25, "steps that each goroutine takes in the storm")
	stormSeed  = flag.Uint64("storm-seed", 1, "seed of the storm")
)

var _ = everywhere(5, checkStorm)

// checkStorm has several goroutines of each rank mix every kind of call, while
// others sleep, cancel, free and collect garbage.
func checkStorm(t *testing.T, w *mpi.Comm) {
	ok(t, mpi.BufferAttach(mpi.BufferAutomatic))
	var running sync.WaitGroup
	for tag := range 6 {
		g := gust{
			shared: w, own: must(w.Dup()), tag: tag,
			agreed: rand.New(rand.NewPCG(*stormSeed, uint64(tag))), local: rand.New(rand.NewPCG(*stormSeed+uint64(tag), uint64(100+w.Rank()))),
		}
		running.Go(func() {
			for step := range *stormSteps {
				if err := g.step(); err != nil {
					w.Abort(1, fmt.Sprintf("goroutine %d, step %d: %v", tag, step, err))
				}
			}
			if err := g.own.Free(); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	must(mpi.BufferDetach())
}

// gust is one goroutine. Its twins on the other ranks draw the same from agreed.
type gust struct {
	shared, own   *mpi.Comm
	tag           int
	agreed, local *rand.Rand
	allocated     [][]byte
}

func (g *gust) step() (err error) {
	switch g.local.IntN(60) {
	case 0:
		time.Sleep(time.Duration(g.local.IntN(8000)) * time.Microsecond)
	case 1:
		runtime.GC()
	}
	seed, size := g.agreed.IntN(1000), g.agreed.IntN(1<<g.agreed.IntN(20))
	if g.agreed.IntN(3) > 0 {
		err = g.exchange(seed, size)
	} else {
		err = g.collective(seed, size)
	}
	for _, buf := range g.allocated {
		err = errors.Join(err, mpi.Free(buf))
	}
	g.allocated = nil
	return err
}

func (g *gust) buffer(size int) []byte {
	if g.local.IntN(3) > 0 {
		return make([]byte, size)
	}
	buf := must(mpi.Alloc[byte](size))
	g.allocated = append(g.allocated, buf)
	return buf
}

func (g *gust) view(size int) mpi.View {
	if g.local.IntN(4) == 0 {
		return mpi.Strided(g.buffer(2*size), size, 1, 2)
	}
	return mpi.ViewOf(g.buffer(size))
}

// renew frees the goroutine's communicator, now and then, whatever is pending on it.
func (g *gust) renew() error {
	if g.agreed.IntN(5) > 0 {
		return nil
	}
	old := g.own
	dup, request := old.Idup()
	g.own = dup
	return errors.Join(old.Free(), mpi.WaitAll(request))
}

func (g *gust) exchange(seed, size int) error {
	c, n, me := []*mpi.Comm{g.shared, g.own}[g.agreed.IntN(2)], g.own.Size(), g.own.Rank()
	shift, room := g.agreed.IntN(n), size
	dest, source := (me+shift)%n, (me+n-shift)%n
	if g.local.IntN(8) == 0 {
		room = g.local.IntN(size + 1)
	}
	out, in := g.view(size), g.view(room)
	must(out.Unpack(noise(seed+me, size)))
	send := []func(*mpi.Comm, int, int) mpi.Request{out.Isend, out.Issend, out.Ibsend}[g.local.IntN(3)](c, dest, g.tag)
	status, err := g.receive(c, in, source)
	switch {
	case room < size && errors.Is(err, mpi.ErrTruncate):
	case err != nil:
		return err
	case status.Count != size || status.Source != source || !bytes.Equal(must(in.Pack(nil)), noise(seed+source, size)):
		return fmt.Errorf("%d bytes from rank %d came wrong, with %+v", size, source, status)
	}
	return errors.Join(g.renew(), mpi.WaitAll(send))
}

// receive tries one way after another, until one is not withdrawn.
func (g *gust) receive(c *mpi.Comm, in mpi.View, source int) (status mpi.Status, err error) {
	for status.Cancelled = true; status.Cancelled; {
		ctx, cancel := context.WithTimeout(context.Background(), time.Duration(g.local.IntN(300))*time.Microsecond)
		switch g.local.IntN(5) {
		case 0:
			status, err = in.RecvContext(ctx, c, source, g.tag)
		case 1:
			r := in.Irecv(c, source, g.tag)
			context.AfterFunc(ctx, func() { _ = r.Cancel() }) // perhaps after r has been reused
			status, err = r.Wait()
		case 2:
			var m *mpi.Message
			m, status, err = mpi.Mprobe[byte](c, source, g.tag)
			if err == nil {
				status, err = in.Imrecv(m).Wait()
			}
		case 3:
			p := must(in.RecvInit(c, source, g.tag))
			requests := []mpi.Request{{}, p.Start()}
			_, status, err = mpi.WaitAny(requests)
			err = errors.Join(err, p.Free())
		default:
			r := in.Irecv(c, source, g.tag)
			status, err = r.WaitContext(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				status, err = r.Wait()
			}
		}
		cancel()
	}
	return status, err
}

func (g *gust) collective(seed, size int) error {
	c, n, me := g.own, g.own.Size(), g.own.Rank()
	root, block := g.agreed.IntN(n), size/n
	mine, got, want := g.buffer(n*block), g.buffer(n*block), make([]byte, n*block)
	copy(mine, noise(seed+me, n*block))
	var r mpi.Request
	switch g.agreed.IntN(4) {
	case 0:
		r, got, want = mpi.Ibcast(c, mine, root), mine, noise(seed+root, n*block)
	case 1:
		r = mpi.Ialltoall(c, mine, got)
		for rank := range n {
			copy(want[rank*block:], noise(seed+rank, n*block)[me*block:][:block])
		}
	case 2:
		p := must(mpi.AllgatherInit(c, mine[:block], got))
		r = p.Start()
		if err := p.Free(); err != nil { // the start goes on
			return err
		}
		for rank := range n {
			copy(want[rank*block:], noise(seed+rank, block))
		}
	default:
		if err := mpi.Allreduce(c, mine, got, mpi.Sum); err != nil {
			return err
		}
		for rank := range n {
			for i, b := range noise(seed+rank, n*block) {
				want[i] += b
			}
		}
	}
	if err := errors.Join(g.renew(), mpi.WaitAll(r)); err != nil || slices.Equal(got, want) {
		return err
	}
	return fmt.Errorf("a collective of %d bytes came wrong", n*block)
}
