package mpi_test

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

var huge = flag.Bool("huge", false, "run the cases that need gigabytes of memory")

func TestWaiting(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		runChecks(t, w, []check{checkReuseAllocatesNothing, checkEveryKindOfWaitSleeps, checkForgottenRequestsAreCollected, checkFloodPastAProbe, checkDeepProbes})
	})
}

func checkReuseAllocatesNothing(t *testing.T, w *mpi.Comm) {
	other, out, in := 1-w.Rank(), make([]int, 4000), make([]int, 4000)
	from, to := mpi.Strided(out, 2000, 1, 2), mpi.Strided(in, 1000, 2, 4)
	send, recv, requests := must(from.SendInit(w, other, 0)), must(to.RecvInit(w, other, 0)), make([]mpi.Request, 2)
	for i, round := range []func(){
		func() { _ = mpi.WaitAll(recv.Start(), send.Start()) },
		func() { must(from.Sendrecv(w, other, 0, to, other, 0)) },
		func() { must(mpi.Sendrecv(w, out[:1], other, 0, in, other, 0)) },
		func() {
			requests[0], requests[1] = mpi.Irecv(w, in, other, 0), mpi.Issend(w, out[:1], other, 0)
			_, _, _ = mpi.WaitAny(requests)
			for !must(mpi.TestAll(requests...)) {
			}
		},
		func() {
			_ = mpi.Send(w, out[:1], other, 0)
			must(mpi.Recv(w, in[:must(mpi.Probe[int](w, other, 0)).Count], other, 0))
		},
	} {
		if allocations := testing.AllocsPerRun(100, round); allocations > 0 {
			t.Errorf("case %d allocates %v times", i, allocations)
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func checkEveryKindOfWaitSleeps(t *testing.T, w *mpi.Comm) {
	// A wait may poll at first, and must be asleep after that.
	const polling, delay = 100 * time.Millisecond, 150 * time.Millisecond
	waits := []func() error{
		func() error { return errorOf(mpi.Probe[int](w, 0, 0)) },
		func() error { return errorOf(mpi.RecvContext(t.Context(), w, []int{0}, 0, 1)) },
		func() error { return errorOf(mpi.WaitSome([]mpi.Request{mpi.Irecv(w, []int{0}, 0, 2)})) },
	}
	for tag, wait := range waits {
		meet(t, w)
		if w.Rank() == 0 {
			time.Sleep(polling + delay)
			ok(t, mpi.Send(w, []int{1}, 1, tag))
			continue
		}
		settled := make(chan time.Duration, 1)
		time.AfterFunc(polling, func() { settled <- cpuTime() })
		ok(t, wait())
		before := <-settled
		if used := cpuTime() - before; used > delay/5 {
			t.Errorf("wait %d used %v of CPU in %v", tag, used, delay)
		}
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapInuse)
}

func checkForgottenRequestsAreCollected(t *testing.T, w *mpi.Comm) {
	const count, size = 32, 1 << 20
	before, other := heapInUse(), 1-w.Rank()
	for range count {
		mpi.Isend(w, make([]byte, size), other, 0)
		must(mpi.Recv(w, make([]byte, size), other, 0))
	}
	meet(t, w)
	if held := heapInUse() - before; held > count*size/2 {
		t.Errorf("sends that have ended hold %d MB", held>>20)
	}
}

// A rank that only probes another tag must not come to hold the payloads.
func checkFloodPastAProbe(t *testing.T, w *mpi.Comm) {
	count, buf := 200_000, make([]byte, 1<<10)
	if *huge {
		count = 2_000_000
	}
	if w.Rank() == 0 {
		for range count {
			if err := mpi.Isend(w, buf, 1, 0).Free(); err != nil {
				t.Fatal(err)
			}
		}
		ok(t, mpi.Ssend(w, buf, 1, 1))
		meet(t, w)
		return
	}
	for found := false; !found; {
		_, found, _ = mpi.Iprobe[byte](w, 0, 1)
	}
	if held := heapInUse(); held > 64<<20+count*len(buf)/3 {
		t.Errorf("it holds %d MB under a flood of %d MB", held>>20, count*len(buf)>>20)
	}
	must(mpi.Recv(w, buf, 0, 1))
	requests := make([]mpi.Request, 1000)
	for range count / len(requests) {
		for i := range requests {
			requests[i] = mpi.Irecv(w, buf, 0, 0)
		}
		ok(t, mpi.WaitAll(requests...))
	}
	meet(t, w)
}

// Probes, claims and cancels that searched their queues would take minutes.
func checkDeepProbes(t *testing.T, w *mpi.Comm) {
	tags, other := upTo(100_000), 1-w.Rank()
	requests := make([]mpi.Request, len(tags))
	for tag := range tags {
		requests[tag] = mpi.Isend(w, tags[tag:tag+1], other, tag)
	}
	for tag := range slices.Backward(tags) {
		status := must(mpi.Probe[int](w, []int{other, mpi.AnySource}[tag%2], tag))
		if got, _, err := mpi.RecvSlice[int](w, status.Source, tag); err != nil || got[0] != tag {
			t.Fatalf("tag %d brought %v, %v", tag, got, err)
		}
	}
	ok(t, mpi.WaitAll(requests...))
	for tag := range tags {
		requests[tag] = mpi.Irecv[int](w, nil, other, tag%2*tag)
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(requests)) {
		if r := requests[i]; r.Cancel() != nil || !must(r.Wait()).Cancelled {
			t.Fatal("a receive was not cancelled")
		}
	}
}

func TestAViewOfMoreThan4GiB(t *testing.T) {
	if !*huge {
		t.Skip("it needs -huge, and 5 GB of memory")
	}
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		const block, count = 1<<20 + 1, 1 << 12
		if w.Rank() == 0 {
			ok(t, mpi.Strided(noise(0, block+count), count, block, 1).Ssend(w, 1, 0)) // the blocks overlap
			return
		}
		got, _, err := mpi.RecvSlice[byte](w, 0, 0)
		ok(t, err)
		equal(t, len(got), block*count)
		want := noise(0, block+count)
		for i := range count {
			if !slices.Equal(got[i*block:][:block], want[i:][:block]) {
				t.Fatalf("block %d is wrong", i)
			}
		}
	})
}
