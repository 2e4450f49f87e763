// Survival is the program of jobs that outlive a rank: survival SCENE VICTIM.
// Each rank that comes through a scene prints "ok".
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

var scenes = map[string]func(*mpi.Comm){
	"messages": messages, "revoke": revoke, "collectives": collectives, "agree": agree,
	"intercomm": intercomm, "window": window, "file": file, "shmem": oneSided,
	"cut": cut, "save": save,
	"all": func(*mpi.Comm) { die() },
}

var victim int

const long = 1 << 20

const (
	tagReady = iota
	tagNever
	tagLater
)

func main() {
	victim = must(strconv.Atoi(os.Args[2]))
	mpi.Main(func(world *mpi.Comm) error {
		scenes[os.Args[1]](world)
		fmt.Println("ok")
		return nil
	})
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

func fail(format string, args ...any) {
	_, _, line, _ := runtime.Caller(2)
	fmt.Fprintf(os.Stderr, "FAULT at line %d: %s\n", line, fmt.Sprintf(format, args...))
	os.Exit(3)
}

func must[T any](value T, err error) T {
	if err != nil {
		fail("%v", err)
	}
	return value
}

func want(err, class error) {
	if !errors.Is(err, class) {
		fail("got %v, want %v", err, class)
	}
}

func expect(holds bool) {
	if !holds {
		fail("it is not so")
	}
}

func errorOf[T any](_ T, err error) error { return err }

// meet returns once every rank has called it, and so has left its earlier calls.
func meet(c *mpi.Comm) { expect(must(c.Agree(true))) }

// kill has the victim die once every other rank has come here.
func kill(world *mpi.Comm) {
	if world.Rank() != victim {
		want(mpi.Send(world, []byte{}, victim, tagReady), nil)
		return
	}
	for range world.Size() - 1 {
		must(mpi.Recv(world, []byte{}, mpi.AnySource, tagReady))
	}
	die()
}

func ranksOf(g *mpi.Group, c *mpi.Comm) []int {
	ranks := make([]int, g.Size())
	for i := range ranks {
		ranks[i] = i
	}
	return must(g.TranslateRanks(ranks, c.Group()))
}

// shrink checks that the survivors, in their order, make a communicator that works.
func shrink(world, c *mpi.Comm) *mpi.Comm {
	shrunk := must(c.Shrink())
	expect(shrunk.Group().Size() == world.Size()-1 && must(shrunk.Group().Compare(must(world.Group().Excl(victim)))) == mpi.Identical)
	sum := []int{1}
	want(mpi.Allreduce(shrunk, sum, sum, mpi.Sum), nil)
	expect(sum[0] == shrunk.Size())
	return shrunk
}

func messages(world *mpi.Comm) {
	c, one := must(world.Dup()), make([]byte, 1)
	named, large := mpi.Irecv(c, one, victim, tagNever), mpi.Isend(c, make([]byte, long), victim, tagNever)
	wildcard := mpi.Irecv(c, one, mpi.AnySource, tagLater)
	kill(world)
	want(errorOf(wildcard.Wait()), mpi.ErrProcFailedPending)
	want(errorOf(named.Wait()), mpi.ErrProcFailed)
	want(errorOf(large.Wait()), mpi.ErrProcFailed)
	_, _, err := mpi.WaitAny([]mpi.Request{wildcard})
	want(err, mpi.ErrProcFailedPending)
	want(errorOf(mpi.Recv(c, one, mpi.AnySource, tagNever)), mpi.ErrProcFailed)
	want(errorOf(mpi.Probe[byte](c, mpi.AnySource, tagNever)), mpi.ErrProcFailed)
	expect(slices.Equal(ranksOf(c.Failed(), c), []int{victim}) && must(c.AckFailed()) == 1)

	shrunk := shrink(world, c)
	next := ranksOf(shrunk.Group(), c)[(shrunk.Rank()+1)%shrunk.Size()]
	want(mpi.Send(c, []byte{7}, next, tagLater), nil)
	must(wildcard.Wait())
	expect(one[0] == 7)
}

// revoke has nobody die. The victim revokes, and takes part in nothing.
func revoke(world *mpi.Comm) {
	c := must(world.Dup())
	want(mpi.BufferAttach(2*long), nil)
	persistent := must(mpi.RecvInit(c, make([]byte, 1), victim, tagNever))
	var pending []mpi.Request
	if world.Rank() != victim {
		_, dup := c.Idup()
		pending = []mpi.Request{
			dup, c.Ibarrier(), c.Ibarrier(), persistent.Start(), mpi.Irecv(c, make([]byte, 1), mpi.AnySource, tagLater),
			mpi.Isend(c, make([]byte, long), victim, tagNever), mpi.Issend(c, []byte{1}, victim, tagNever),
		}
		want(mpi.Bsend(c, make([]byte, long), victim, tagNever), nil)
	}
	want(world.Barrier(), nil)
	if world.Rank() == victim {
		want(c.Revoke(), nil)
	}
	for _, r := range pending {
		want(errorOf(r.Wait()), mpi.ErrRevoked)
	}
	must(mpi.BufferDetach())
	want(mpi.Send(c, []byte{1}, victim, tagNever), mpi.ErrRevoked)
	want(errorOf(persistent.Start().Wait()), mpi.ErrRevoked)
	want(c.Barrier(), mpi.ErrRevoked)
	want(errorOf(c.Dup()), mpi.ErrRevoked)
	expect(c.IsRevoked() && !world.IsRevoked())
	shrunk := must(c.Shrink())
	expect(must(shrunk.Compare(world)) == mpi.Congruent)
	want(errors.Join(c.Free(), shrunk.Barrier()), nil)
}

// collectives has nobody revoke, so each rank must find the failure for itself.
func collectives(world *mpi.Comm) {
	short, large, fresh := must(world.Dup()), must(world.Dup()), must(world.Dup())
	data := make([]int, long/8)
	want(errors.Join(short.Barrier(), mpi.Allreduce(large, data, data, mpi.Sum)), nil)
	var pending []mpi.Request
	if world.Rank() != victim {
		_, dup := world.Idup()
		pending = []mpi.Request{dup, short.Ibarrier(), fresh.Ibarrier(), mpi.Iallreduce(large, data, data, mpi.Sum), large.Ibarrier()}
	}
	kill(world)
	for _, r := range pending {
		want(errorOf(r.Wait()), mpi.ErrProcFailed)
	}
	want(short.Barrier(), mpi.ErrProcFailed)
	want(errorOf(short.Split(0, 0)), mpi.ErrProcFailed)
	shrink(world, large)
	want(errors.Join(short.Free(), large.Free(), fresh.Free()), nil)
}

func agree(world *mpi.Comm) {
	expect(!must(world.Agree(world.Rank() != victim)))
	kill(world)
	ok := true
	agreeing := world.Iagree(&ok)
	shrunk, shrinking := world.Ishrink()
	want(errorOf(agreeing.Wait()), mpi.ErrProcFailed)
	must(shrinking.Wait())
	expect(ok && shrunk.Size() == world.Size()-1)
	if shrunk.Rank() != 0 {
		must(world.AckFailed())
	}
	want(errorOf(world.Agree(true)), mpi.ErrProcFailed) // one rank has not acknowledged it
	must(world.AckFailed())
	expect(!must(world.Agree(shrunk.Rank() != 1)))
}

func intercomm(world *mpi.Comm) {
	side := world.Rank() % 2
	inter := must(must(world.Split(side, 0)).IntercommCreate(0, world, 1-side, 0))
	expect(must(inter.Agree(side == 0)) == (side == 1))
	kill(world)
	want(inter.Barrier(), mpi.ErrProcFailed)
	shrunk := must(inter.Shrink())
	expect(shrunk.Size()+shrunk.RemoteSize() == world.Size()-1)
	want(shrunk.Barrier(), nil)
}

func window(world *mpi.Comm) {
	w, next := must(mpi.AllocateWin[int](world, 1)), (victim+1)%world.Size()
	if world.Rank() == victim {
		want(w.Lock(next), nil)
	}
	meet(world)
	kill(world)
	want(w.Lock(next), mpi.ErrProcFailed)
	want(w.Post(must(world.Group().Incl(victim))), nil)
	want(w.Wait(), mpi.ErrProcFailed)
	want(w.Fence(), mpi.ErrProcFailed)
	shrink(world, world)
}

func file(world *mpi.Comm) {
	f := must(world.OpenFile("data", mpi.ModeCreate|mpi.ModeReadWrite))
	kill(world)
	want(errorOf(mpi.FileWriteAll(f, make([]byte, 100), int64(100*world.Rank()))), mpi.ErrProcFailed)
	want(f.Close(), mpi.ErrProcFailed)
	shrink(world, world)
}

func oneSided(world *mpi.Comm) {
	pe := must(shmem.Init())
	kill(world)
	world.Abort(1, fmt.Sprint(pe.Barrier()))
}

// cut has the victim shut its sockets, while it and its one peer live on.
func cut(world *mpi.Comm) {
	other := (victim + 1) % world.Size()
	switch world.Rank() {
	case other:
		want(mpi.Send(world, []byte{}, victim, tagReady), nil)
	case victim:
		must(mpi.Recv(world, []byte{}, other, tagReady))
		for fd := range 200 {
			peer, _ := syscall.Getpeername(fd)
			if _, isTCP := peer.(*syscall.SockaddrInet4); isTCP {
				_ = syscall.Shutdown(fd, syscall.SHUT_RDWR) // the peer may have closed it
			}
		}
	}
	want(errorOf(mpi.Recv(world, []byte{}, mpi.AnySource, tagNever)), mpi.ErrProcFailed)
	expect(must(world.Shrink()).Size() == world.Size()-1)
}

// save waits for SIGTERM. Rank 0 then exits at once, and the others save for longer than an abort waits.
func save(world *mpi.Comm) {
	term := make(chan os.Signal, 1)
	signal.Notify(term, syscall.SIGTERM)
	fmt.Println("ready")
	<-term
	if world.Rank() != 0 {
		time.Sleep(6 * time.Second)
		fmt.Println("saved")
	}
	os.Exit(0)
}
