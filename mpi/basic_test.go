package mpi_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// randomBytes has a prime length, so that a misplaced piece of a message shows.
var randomBytes = func() []byte {
	data := make([]byte, 100_003)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

func noise(seed, size int) []byte {
	data := make([]byte, size)
	for n := copy(data, randomBytes[seed*7919%len(randomBytes):]); n < size; {
		n += copy(data[n:], randomBytes)
	}
	return data
}

// bufferOfKind returns a copy of data at an odd address, in ordinary or shared memory.
func bufferOfKind(t *testing.T, shared bool, data []byte) []byte {
	buf := make([]byte, len(data)+1)
	if shared {
		whole, err := mpi.Alloc[byte](len(buf))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := mpi.Free(whole); err != nil {
				t.Error(err)
			}
		})
		buf = whole
	}
	copy(buf[1:], data)
	return buf[1:]
}

func boundarySizes() []int {
	sizes := []int{0, 1, 3, 200, 3000, 100_000, 3_000_001}
	for _, edge := range []int{8, 16, 32, 48, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 256 << 10, 1 << 20} {
		sizes = append(sizes, edge-1, edge, edge+1)
	}
	return sizes
}

var _, _ = everywhere(2, checkEverySizeBetweenEveryKindOfBuffer), everywhere(5, checkMixedSizesKeepTheirOrder)

func checkEverySizeBetweenEveryKindOfBuffer(t *testing.T, w *mpi.Comm) {
	for i, size := range boundarySizes() {
		for kinds := range 4 {
			for _, peer := range []int{1 - w.Rank(), w.Rank()} {
				out := bufferOfKind(t, kinds&1 != 0, noise(2*i+w.Rank(), size))
				in := bufferOfKind(t, kinds&2 != 0, make([]byte, size+5))
				send := mpi.Isend(w, out, peer, i)
				status, err := mpi.Recv(w, in, peer, i)
				err = errors.Join(err, mpi.WaitAll(send))
				if err != nil || status != (mpi.Status{Source: peer, Tag: i, Count: size}) {
					t.Fatalf("%d bytes: got %+v, %v", size, status, err)
				}
				clear(out) // a send that has ended must be done with its buffer
				if !bytes.Equal(in, append(noise(2*i+peer, size), 0, 0, 0, 0, 0)) {
					t.Fatalf("%d bytes from rank %d, with buffers of kinds %d, arrived changed", size, peer, kinds)
				}
			}
		}
	}
}

func TestOrderHoldsWhenCreditRunsOut(t *testing.T) {
	mpitest.Job{Ranks: 4, Params: map[string]string{"pml_ob1_unexpected_limit": "0"}}.Run(t, checkMixedSizesKeepTheirOrder)
}

func checkMixedSizesKeepTheirOrder(t *testing.T, w *mpi.Comm) {
	const count = 400
	sizeOf := func(source, i int) int {
		rng := rand.New(rand.NewPCG(uint64(source), uint64(i)))
		return rng.IntN(1 << rng.IntN(19))
	}
	var sends []mpi.Request
	for i := range count {
		sends = append(sends, mpi.Isend(w, noise(i, sizeOf(w.Rank(), i)), 0, i%7))
	}
	next, in := make([]int, w.Size()), make([]byte, 1<<18)
	for n := 0; w.Rank() == 0 && n < count*w.Size(); n++ {
		status, err := mpi.Recv(w, in, mpi.AnySource, mpi.AnyTag)
		if err != nil {
			t.Fatal(err)
		}
		i := next[status.Source]
		next[status.Source]++
		if status.Tag != i%7 || !bytes.Equal(in[:status.Count], noise(i, sizeOf(status.Source, i))) {
			t.Fatalf("got %+v in place of message %d", status, i)
		}
	}
	if err := mpi.WaitAll(sends...); err != nil {
		t.Error(err)
	}
}

func TestTruncationFailsTheReceiverAlone(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		for _, c := range [][2]int{{10, 4}, {10, 0}, {1 << 20, 100}, {1 << 20, 0}, {1 << 20, 1<<20 - 1}} {
			data := noise(1, c[0])
			if w.Rank() == 0 {
				if err := errors.Join(mpi.Send(w, data, 1, 0), mpi.Send(w, []byte{42}, 1, 0)); err != nil {
					t.Fatal(err)
				}
				continue
			}
			in, next := make([]byte, c[1]+1), []byte{0}
			err := mpi.WaitAll(mpi.Irecv(w, in[:c[1]], 0, 0), mpi.Irecv(w, next, 0, 0))
			if !errors.Is(err, mpi.ErrTruncate) || !bytes.Equal(in[:c[1]], data[:c[1]]) || in[c[1]] != 0 || next[0] != 42 {
				t.Fatalf("%d bytes into %d: got %v, and then %v", c[0], c[1], err, next)
			}
		}
	})
}

func TestAllocChecksItsArguments(t *testing.T) {
	if _, err := mpi.Alloc[string](1); !errors.Is(err, mpi.ErrType) || !strings.Contains(err.Error(), "string") {
		t.Errorf("strings: got %v", err)
	}
	for _, n := range []int{-1, 1 << 50, 1 << 62} {
		if _, err := mpi.Alloc[float64](n); err == nil {
			t.Errorf("%d elements: no error", n)
		}
	}
	if err := mpi.Free(make([]int, 1)); !errors.Is(err, mpi.ErrBuffer) {
		t.Errorf("freeing Go's memory: got %v", err)
	}
}

func TestReusedBuffersCostNoAllocation(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, w *mpi.Comm) {
		const rounds = 300
		other := 1 - w.Rank()
		for _, size := range []int{8, 3000, 10_000, 300_000} {
			for _, shared := range []bool{false, true} {
				out, in := bufferOfKind(t, shared, make([]byte, size)), bufferOfKind(t, shared, make([]byte, size))
				var before, after runtime.MemStats
				for round := range 2 * rounds {
					if round == rounds {
						runtime.ReadMemStats(&before)
					}
					request := mpi.Irecv(w, in, other, 0)
					if err := errors.Join(mpi.Send(w, out, other, 0), mpi.WaitAll(request, mpi.Isend(w, out[:1], other, 1))); err != nil {
						t.Fatal(err)
					}
					if _, err := mpi.Recv(w, in, mpi.AnySource, 1); err != nil {
						t.Fatal(err)
					}
				}
				// The runtime's own threads allocate now and then.
				runtime.ReadMemStats(&after)
				if after.Mallocs-before.Mallocs > rounds/10 {
					t.Errorf("%d bytes, shared %v: %d allocations in %d rounds", size, shared, after.Mallocs-before.Mallocs, rounds)
				}
			}
		}
	})
}
