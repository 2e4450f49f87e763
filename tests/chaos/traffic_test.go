package chaos

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/shmem"
)

// message is one of a round's. Its tag is its place among them.
type message struct {
	from, to, size int
	key            uint64
}

// messages has every rank send its part of a common plan in random modes, and
// receive its part with one choice of wildcards.
func messages(c *mpi.Comm, d dice) error {
	plan, longest := make([]message, 1+d.all.IntN(6*c.Size())), 0
	maxPower := pick(d.all, 8, 14, 17, 20)
	for tag := range plan {
		plan[tag] = message{d.all.IntN(c.Size()), d.all.IntN(c.Size()), size(d.all, maxPower), d.all.Uint64()}
		longest = max(longest, plan[tag].size)
	}
	x := exchange{c: c, dice: d, anySource: d.own.IntN(2) == 0, anyTag: d.own.IntN(2) == 0}
	var sends []func() error
	var receives []func() ([]byte, mpi.Status, error)
	for tag, m := range plan {
		if m.from == c.Rank() {
			sends = append(sends, x.send(m, tag))
		}
	}
	blocking := d.own.IntN(3) == 0
	for _, tag := range d.own.Perm(len(plan)) {
		if m := plan[tag]; m.to == c.Rank() {
			receives = append(receives, x.receive(m.from, tag, longest, blocking))
		}
	}
	seen, last := map[int]bool{}, map[int]int{}
	for _, finish := range receives {
		data, status, err := finish()
		if err != nil {
			return err
		}
		tag, source := status.Tag, status.Source
		if tag >= len(plan) || plan[tag].from != source || plan[tag].to != c.Rank() || seen[tag] || x.anyTag && tag < last[source] {
			fault("a message came twice, out of order or to the wrong rank: %+v of %+v", status, plan)
		}
		seen[tag], last[source] = true, tag
		verify(data[:status.Count], plan[tag].key, plan[tag].size, "a message")
	}
	for _, finish := range sends {
		if err := finish(); err != nil {
			return err
		}
	}
	for _, buf := range x.allocated {
		if err := mpi.Free(buf); err != nil {
			return err
		}
	}
	return c.Barrier() // or a wildcard could match the next round's message
}

// exchange is one rank's side of a round of messages.
type exchange struct {
	dice
	c                 *mpi.Comm
	anySource, anyTag bool
	allocated         [][]byte
}

// buffer is Go's memory, or memory that peers can map.
func (x *exchange) buffer(length int) []byte {
	if x.own.IntN(4) == 0 && length > 0 {
		buf, err := mpi.Alloc[byte](length)
		if err != nil {
			fault("%v", err)
		}
		x.allocated = append(x.allocated, buf)
		return buf
	}
	return make([]byte, length)
}

// send begins a send, and returns what ends it.
func (x *exchange) send(m message, tag int) func() error {
	data := x.buffer(m.size)
	copy(data, pattern(m.key, m.size))
	var request mpi.Request
	switch mode := x.own.IntN(6); {
	case mode == 0:
		request = mpi.Issend(x.c, data, m.to, tag)
	case mode == 1:
		request = mpi.Ibsend(x.c, data, m.to, tag)
	case mode == 2:
		persistent, err := mpi.SendInit(x.c, data, m.to, tag)
		request = persistent.Start()
		return func() error { return errors.Join(err, mpi.WaitAll(request), persistent.Free()) }
	case mode == 3 && m.size%4 == 0 && m.size > 0:
		var spread []byte
		for block := range slices.Chunk(data, 4) {
			spread = append(append(spread, block...), 0xff)
		}
		request = mpi.Strided(spread, m.size/4, 4, 5).Isend(x.c, m.to, tag)
	default:
		request = mpi.Isend(x.c, data, m.to, tag)
	}
	return func() error { return mpi.WaitAll(request) }
}

// receive returns what ends a receive, which begins now unless it is blocking.
func (x *exchange) receive(source, tag, room int, blocking bool) func() ([]byte, mpi.Status, error) {
	if x.anySource {
		source = mpi.AnySource
	}
	if x.anyTag {
		tag = mpi.AnyTag
	}
	buf := x.buffer(room)
	finish := func() (mpi.Status, error) { return mpi.Recv(x.c, buf, source, tag) }
	if !blocking {
		finish = mpi.Irecv(x.c, buf, source, tag).Wait
	} else if x.own.IntN(2) == 0 {
		finish = func() (mpi.Status, error) {
			found, status, err := mpi.Mprobe[byte](x.c, source, tag)
			if err != nil {
				return status, err
			}
			return mpi.Mrecv(found, buf)
		}
	}
	return func() ([]byte, mpi.Status, error) {
		status, err := finish()
		return buf, status, err
	}
}

// collective runs one, on c or on a half of it.
func collective(c *mpi.Comm, d dice) (err error) {
	if d.all.IntN(4) == 0 {
		c, err = c.Split(c.Rank()%2, -c.Rank())
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, c.Free()) }()
	}
	return collectiveOn(c, d)
}

func collectiveOn(c *mpi.Comm, d dice) (err error) {
	kind, length, key, root := d.all.IntN(5), size(d.all, 17), d.all.Uint64(), d.all.IntN(64)
	me, n := c.Rank(), c.Size()
	block := func(from, to int) uint64 { return key + uint64(from*n+to) }
	var out []byte
	in := make([]byte, n*length)
	root %= n
	switch kind {
	case 0:
		if me == root {
			in = pattern(key, len(in))
		}
		err = mpi.Bcast(c, in, root)
		if err == nil {
			verify(in, key, len(in), "a broadcast")
		}
	case 1:
		for to := range n {
			out = append(out, pattern(block(me, to), length)...)
		}
		err = mpi.Alltoall(c, out, in)
		for from := 0; from < n && err == nil; from++ {
			verify(in[from*length:][:length], block(from, me), length, "an alltoall")
		}
	case 2:
		err = mpi.WaitAll(mpi.Iallgather(c, pattern(block(me, 0), length), in))
		for from := 0; from < n && err == nil; from++ {
			verify(in[from*length:][:length], block(from, 0), length, "an allgather")
		}
	default:
		reduce, ranks := mpi.Allreduce[byte], n
		if kind == 4 {
			reduce, ranks = mpi.Scan[byte], me+1
		}
		err = reduce(c, pattern(block(me, 0), length), in[:length], mpi.Sum)
		if err == nil {
			for from := 1; from < ranks; from++ {
				for i, b := range pattern(block(from, 0), length) {
					in[i] -= b
				}
			}
			verify(in[:length], block(0, 0), length, "a reduction")
		}
	}
	return err
}

// oneSided has each PE put to the next and get from another, and all of them count.
func oneSided(w *shmem.World, d dice) error {
	me, n := w.PE(), w.NPEs()
	length, key, other := 1+size(d.all, 18), d.all.Uint64(), d.own.IntN(n)
	const signal, counter, guarded = 0, 1, 2
	data, dataErr := shmem.Alloc[byte](w, length)
	words, wordsErr := shmem.Alloc[uint64](w, 3)
	lockWord, lockErr := shmem.Alloc[int64](w, 1)
	got, lock := make([]byte, length), shmem.LockAt(lockWord, 0)
	var value uint64
	for _, step := range []func() error{
		func() error { return cmp.Or(dataErr, wordsErr, lockErr) },
		func() error {
			put := pick(d.own, data.PutSignal, data.PutSignalNBI)
			return put((me+1)%n, 0, pattern(key+uint64((me+1)%n), length), shmem.SignalSet(words, signal, 1))
		},
		func() error { return errorOf(shmem.WaitUntil(words, signal, shmem.EQ, 1)) },
		func() error { verify(data.Local(), key+uint64(me), length, "a put"); return nil },
		func() error { return errorOf(shmem.FetchAdd(words, n-1, counter, uint64(me+1))) },
		lock.Lock,
		func() (err error) { value, err = words.GetValue(0, guarded); return err },
		func() error { return words.PutValue(0, guarded, value+1) },
		lock.Unlock,
		w.Barrier,
		func() error { return pick(d.own, data.Get, data.GetNBI)(other, 0, got) },
		w.Quiet,
		func() error {
			verify(got, key+uint64(other), length, "a get")
			if mine := words.Local(); me == 0 && mine[guarded] != uint64(n) || me == n-1 && mine[counter] != uint64(n*(n+1)/2) {
				fault("PE %d of %d has the counts %v", me, n, mine)
			}
			return nil
		},
		data.Free, words.Free, lockWord.Free,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func errorOf[T any](_ T, err error) error { return err }
