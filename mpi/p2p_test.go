package mpi_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/gomca/gomca/mpi"
)

var _ = everywhere(2, checkEveryModeAndForm, checkSynchronousSendsWait, checkBufferedSends, checkProbes, checkMatchedProbes,
	checkClaimsFromManyGoroutines, checkSendrecv, checkValues, checkProcNull, checkBadMessages)

// meet is a barrier of two ranks that follows their earlier messages.
func meet(t *testing.T, w *mpi.Comm) {
	t.Helper()
	const tag = 1000
	ok(t, errorOf(mpi.Sendrecv[byte, byte](w, nil, 1-w.Rank(), tag, nil, 1-w.Rank(), tag)))
}

func pending(t *testing.T, r mpi.Request) {
	t.Helper()
	if status, ended, err := r.Test(); ended || err != nil {
		t.Fatalf("the request ended too soon, with %+v, %v", status, err)
	}
}

type mode struct {
	send  func(*mpi.Comm, []byte, int, int) error
	begin func(*mpi.Comm, []byte, int, int) mpi.Request
	init  func(*mpi.Comm, []byte, int, int) (*mpi.Persistent, error)
}

var modes = []mode{
	{mpi.Send[byte], mpi.Isend[byte], mpi.SendInit[byte]}, {mpi.Ssend[byte], mpi.Issend[byte], mpi.SsendInit[byte]},
	{mpi.Bsend[byte], mpi.Ibsend[byte], mpi.BsendInit[byte]}, {mpi.Rsend[byte], mpi.Irsend[byte], mpi.RsendInit[byte]},
}

func checkEveryModeAndForm(t *testing.T, w *mpi.Comm) {
	ok(t, mpi.BufferAttach(mpi.BufferAutomatic))
	other := 1 - w.Rank()
	for tag, m := range modes {
		for _, size := range []int{0, 5, 3000, 200_001} {
			out, in := make([]byte, size), make([]byte, size+1)
			send, recv := must(m.init(w, out, other, tag)), must(mpi.RecvInit(w, in, other, tag))
			again := func() error { return mpi.WaitAll(send.Start()) }
			for round, form := range []func() error{
				func() error { return m.send(w, out, other, tag) }, func() error { return mpi.WaitAll(m.begin(w, out, other, tag)) }, again, again,
			} {
				copy(out, noise(2*round+w.Rank(), size))
				receive := recv.Start()
				meet(t, w)
				ok(t, form())
				clear(out)
				equal(t, must(receive.Wait()), mpi.Status{Source: other, Tag: tag, Count: size})
				equal(t, bytes.Equal(in[:size], noise(2*round+other, size)), true)
			}
			ok(t, send.Free(), recv.Free())
		}
	}
	equal(t, must(mpi.BufferDetach()), mpi.BufferAutomatic)
}

func checkSynchronousSendsWait(t *testing.T, w *mpi.Comm) {
	for _, size := range []int{0, 8, 100_000} {
		send := mpi.Issend(w, make([]byte, size), 1-w.Rank(), 0)
		must(mpi.Probe[byte](w, 1-w.Rank(), 0))
		meet(t, w)
		pending(t, send)
		meet(t, w)
		ok(t, mpi.WaitAll(mpi.Irecv(w, make([]byte, size), 1-w.Rank(), 0), send))
	}
}

func checkBufferedSends(t *testing.T, w *mpi.Comm) {
	const size = 4 << 20
	other, data := 1-w.Rank(), noise(w.Rank(), size)
	refused(t, mpi.Bsend(w, data[:1], other, 0), mpi.ErrBuffer, "none is attached")
	refused(t, errorOf(mpi.BufferDetach()), mpi.ErrBuffer, "none is attached")
	refused(t, mpi.BufferAttach(-1), mpi.ErrCount, "-1")
	ok(t, mpi.BufferAttach(size+size/2))
	refused(t, mpi.BufferAttach(1), mpi.ErrBuffer, "already")
	refused(t, mpi.Bsend(w, make([]byte, 2*size), other, 0), mpi.ErrBuffer, "8388608 bytes")

	// Neither rank has posted a receive, so standard sends would wait for ever.
	ok(t, mpi.Bsend(w, data, other, 0), mpi.Strided(data, 3, 1, 2).Bsend(w, other, 0))
	clear(data)
	meet(t, w)
	large, small := mpi.Irecv(w, data, other, 0), make([]byte, 3)
	ok(t, mpi.WaitAll(large, mpi.Irecv(w, small, other, 0)), errorOf(mpi.BufferDetach()))
	want := noise(other, size)
	equal(t, bytes.Equal(data, want), true)
	equal(t, small, []byte{want[0], want[2], want[4]})
}

func checkProbes(t *testing.T, w *mpi.Comm) {
	other := 1 - w.Rank()
	if _, found, err := mpi.Iprobe[byte](w, mpi.AnySource, 7); found || err != nil {
		t.Fatal(found, err)
	}
	meet(t, w)
	sends := []mpi.Request{mpi.Isend(w, []int32{1, 2, 3}, other, 7), mpi.Isend(w, make([]int32, 100_000), other, 8)}
	for found := false; !found; {
		status, got, err := mpi.Iprobe[int32](w, other, 8)
		ok(t, err)
		if got {
			equal(t, status, mpi.Status{Source: other, Tag: 8, Count: 100_000})
		}
		found = got
	}
	equal(t, must(mpi.Probe[int32](w, mpi.AnySource, mpi.AnyTag)), mpi.Status{Source: other, Tag: 7, Count: 3})
	refused(t, errorOf(mpi.Probe[int64](w, other, 7)), mpi.ErrType, "12 bytes")
	small, _, err := mpi.RecvSlice[int32](w, mpi.AnySource, mpi.AnyTag)
	ok(t, err)
	equal(t, small, []int32{1, 2, 3})
	_, _, err = mpi.RecvSlice[[3]int32](w, other, 8)
	refused(t, err, mpi.ErrType, "400000 bytes")
	ok(t, mpi.WaitAll(sends...))
}

func checkMatchedProbes(t *testing.T, w *mpi.Comm) {
	other := 1 - w.Rank()
	for _, size := range []int{1, 100_000} {
		if m, _, err := mpi.Improbe[byte](w, other, 0); m != nil || err != nil {
			t.Fatal(m, err)
		}
		meet(t, w)
		sends := []mpi.Request{mpi.Issend(w, noise(0, size), other, 0), mpi.Isend(w, noise(1, size), other, 0), mpi.Isend(w, noise(2, size), other, 0)}
		first, status, err := mpi.Mprobe[byte](w, mpi.AnySource, 0)
		equal(t, status, mpi.Status{Source: other, Count: size})
		var second *mpi.Message
		for second == nil && err == nil {
			second, _, err = mpi.Improbe[byte](w, other, 0)
		}
		in := make([]byte, size)
		ok(t, err, errorOf(mpi.Recv(w, in, other, 0)))
		equal(t, in, noise(2, size))
		refused(t, errorOf(mpi.Mrecv(second, in[1:])), mpi.ErrTruncate, "the buffer holds")
		equal(t, must(mpi.Imrecv(first, in).Wait()), status)
		equal(t, in, noise(0, size))
		for _, used := range []*mpi.Message{first, nil, {}} {
			refused(t, errorOf(mpi.Mrecv(used, in)), mpi.ErrRequest, "has been received")
		}
		ok(t, mpi.WaitAll(sends...))
	}
}

func checkClaimsFromManyGoroutines(t *testing.T, w *mpi.Comm) {
	const workers, each = 4, 25
	var group sync.WaitGroup
	seen := make([]int, workers*each)
	for range workers {
		group.Go(func() {
			for range each {
				got, status, err := mpi.RecvSlice[int](w, mpi.AnySource, mpi.AnyTag)
				if err != nil || len(got) != status.Tag*status.Tag {
					t.Errorf("got %d numbers with %+v, %v", len(got), status, err)
				}
				seen[status.Tag] = status.Tag
			}
		})
	}
	for tag := range seen {
		ok(t, mpi.Send(w, upTo(tag*tag), 1-w.Rank(), tag))
	}
	group.Wait()
	equal(t, seen, upTo(len(seen)))
}

func checkSendrecv(t *testing.T, w *mpi.Comm) {
	other := 1 - w.Rank()
	for _, size := range []int{2, 1 << 20} {
		mine, theirs := noise(w.Rank(), size), noise(other, size)
		buf, want := make([]byte, size), mpi.Status{Source: other, Tag: other, Count: size}
		equal(t, must(mpi.Sendrecv(w, mine, other, w.Rank(), buf, mpi.AnySource, mpi.AnyTag)), want)
		equal(t, bytes.Equal(buf, theirs), true)
		equal(t, must(mpi.Sendrecv(w, buf, other, w.Rank(), buf, other, other)), want)
		equal(t, bytes.Equal(buf, mine), true)
		exchange := mpi.Isendrecv(w, buf, other, w.Rank(), buf, other, other)
		ok(t, exchange.Cancel())
		equal(t, must(exchange.Wait()), want)
		equal(t, bytes.Equal(buf, theirs), true)
		refused(t, mpi.WaitAll(mpi.Isendrecv(w, mine, other, 0, buf[1:], other, 0)), mpi.ErrTruncate, "the buffer holds")
	}
	// Neither half begins if the other is bad, or these would hang or leave a message.
	refused(t, errorOf(mpi.Sendrecv(w, []int{1}, 2, 0, []int{0}, other, 0)), mpi.ErrRank, "rank 2")
	refused(t, errorOf(mpi.Sendrecv(w, []int{1}, other, 0, []int{0}, other, -9)), mpi.ErrTag, "-9")
	meet(t, w)
	_, found, _ := mpi.Iprobe[byte](w, other, 0)
	equal(t, found, false)
}

func roundTrip[T any](t *testing.T, w *mpi.Comm, value T) {
	t.Helper()
	send := mpi.IsendValue(w, value, 1-w.Rank(), 3)
	got, status, err := mpi.RecvValue[T](w, mpi.AnySource, 3)
	ok(t, err, mpi.WaitAll(send))
	equal(t, got, value)
	equal(t, status.Source, 1-w.Rank())
}

func checkValues(t *testing.T, w *mpi.Comm) {
	type tree struct {
		Name     string
		Children []*tree
	}
	roundTrip(t, w, "")
	roundTrip(t, w, map[string][]float64{"π": {3.14}, "many": make([]float64, 50_000)})
	roundTrip(t, w, &tree{"root", []*tree{{Name: "leaf"}}})
	roundTrip[any](t, w, 42)
	refused(t, mpi.SendValue(w, func() {}, 0, 0), mpi.ErrType, "func()")
	refused(t, mpi.SendValue[*tree](w, nil, 0, 0), mpi.ErrType, "nil")
	refused(t, mpi.SendValue[any](w, (*tree)(nil), 0, 0), mpi.ErrType, "nil")
	ok(t, mpi.SendValue(w, "text", 1-w.Rank(), 0))
	_, _, err := mpi.RecvValue[tree](w, 1-w.Rank(), 0)
	refused(t, err, mpi.ErrType, "tree")
	equal(t, must(mpi.BcastValue(w, map[int]string{w.Rank(): "mine"}, 1)), map[int]string{1: "mine"})
	refused(t, errorOf(mpi.BcastValue(w, make(chan int), 0)), mpi.ErrType, []string{"chan int", "the root"}[w.Rank()])
}

func checkProcNull(t *testing.T, w *mpi.Comm) {
	want, buf := mpi.Status{Source: mpi.ProcNull, Tag: mpi.AnyTag}, []byte{7}
	for _, m := range modes {
		ok(t, m.send(w, buf, mpi.ProcNull, 0), mpi.WaitAll(m.begin(w, buf, mpi.ProcNull, 0), must(m.init(w, buf, mpi.ProcNull, 0)).Start()))
	}
	message, claimed, err := mpi.Mprobe[byte](w, mpi.ProcNull, 0)
	value, decoded, valueErr := mpi.RecvValue[string](w, mpi.ProcNull, 0)
	ok(t, err, valueErr)
	for _, status := range []mpi.Status{
		claimed, decoded, must(mpi.Mrecv(message, buf)), must(mpi.Recv(w, buf, mpi.ProcNull, 0)), must(mpi.Probe[int](w, mpi.ProcNull, 0)),
		must(must(mpi.RecvInit(w, buf, mpi.ProcNull, 0)).Start().Wait()), must(mpi.Sendrecv(w, buf, mpi.ProcNull, 0, buf, mpi.ProcNull, 0)),
		must(mpi.Isendrecv(w, buf, mpi.ProcNull, 0, buf, mpi.ProcNull, 0).Wait()),
	} {
		equal(t, status, want)
	}
	equal(t, value+string(buf), "\a")
}

func checkBadMessages(t *testing.T, w *mpi.Comm) {
	for _, c := range []struct {
		comm      *mpi.Comm
		rank, tag int
		class     error
		cause     string
	}{
		{w, 2, 0, mpi.ErrRank, "rank 2"}, {w, -7, 0, mpi.ErrRank, "rank -7"}, {w, 1 << 32, 0, mpi.ErrRank, "4294967296"},
		{w, 0, -2, mpi.ErrTag, "tag -2"}, {w, 0, mpi.MaxTag + 1, mpi.ErrTag, "2147483648"}, {nil, 0, 0, mpi.ErrComm, "nil"},
	} {
		_, _, iprobe := mpi.Iprobe[byte](c.comm, c.rank, c.tag)
		_, _, slice := mpi.RecvSlice[byte](c.comm, c.rank, c.tag)
		errs := []error{
			iprobe, slice, errorOf(mpi.Recv[byte](c.comm, nil, c.rank, c.tag)), errorOf(mpi.RecvInit[byte](c.comm, nil, c.rank, c.tag)),
			errorOf(mpi.RecvContext[byte](t.Context(), c.comm, nil, c.rank, c.tag)), mpi.SendValue(c.comm, 1, c.rank, c.tag),
			mpi.WaitAll(mpi.Isendrecv[byte, byte](c.comm, nil, c.rank, c.tag, nil, 0, 0)),
		}
		for _, m := range modes {
			errs = append(errs, m.send(c.comm, nil, c.rank, c.tag), mpi.WaitAll(m.begin(c.comm, nil, c.rank, c.tag)), errorOf(m.init(c.comm, nil, c.rank, c.tag)))
		}
		for _, err := range errs {
			refused(t, err, c.class, c.cause)
		}
	}
	refused(t, mpi.Send(w, []int{1}, mpi.AnySource, 0), mpi.ErrRank, "rank -1")
	refused(t, mpi.Ssend(w, []int{1}, 0, mpi.AnyTag), mpi.ErrTag, "tag -1")
	texts := []string{"a"}
	_, _, slice := mpi.RecvSlice[string](w, 0, 0)
	for _, err := range []error{
		slice, mpi.Send(w, texts, 0, 0), mpi.Bsend(w, texts, 0, 0), mpi.WaitAll(mpi.Irecv(w, texts, 0, 0)), errorOf(mpi.SendInit(w, texts, 0, 0)),
		errorOf(mpi.Sendrecv(w, []int{1}, 0, 0, texts, 0, 0)), mpi.Strided(texts, 1, 1, 1).Err(), errorOf(mpi.Mrecv(nil, texts)),
	} {
		refused(t, err, mpi.ErrType, "string")
	}
}
