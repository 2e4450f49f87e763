// Package rmarules is the contracts of an spml and of an osc, as rules that can be checked.
package rmarules

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/rma"
)

// The rules of each framework.
var (
	SPML = conform.Suite{Framework: "spml", Rules: rules(startSPML)}
	OSC  = conform.Suite{Framework: "osc", Rules: append(rules(startOSC), conform.Rule{
		Name: "regions", Check: starter(startOSC).whole(regions),
		Demand: "a request reaches the region that it names, while others are registered and released",
	})}
)

func rules(start starter) []conform.Rule {
	whole := start.whole
	return []conform.Rule{
		{Name: "life cycle", Check: whole(func(*node) {}),
			Demand: "a module opens, starts and closes"},
		{Name: "integrity", Check: whole(integrity), Ranks: 3,
			Demand: "a put or a get of any size reaches its rank and offset unchanged, and writes nothing beyond"},
		{Name: "buffer reuse", Check: whole(bufferReuse),
			Demand: "data may be in any memory, and may be used again as soon as its request completes"},
		{Name: "atomics", Check: whole(atomics),
			Demand: "each atomic, of either width, changes its word alone and returns the old value"},
		{Name: "order", Check: whole(order),
			Demand: "what was written before a fence arrives before what is written after it"},
		{Name: "quiet", Check: whole(quiet),
			Demand: "what was written before a quiet is seen after it, through any context"},
		{Name: "contention", Check: whole(contention), Ranks: 3,
			Demand: "atomics from several ranks and contexts, the word's owner among them, lose no update"},
		{Name: "back-pressure", Check: whole(backPressure),
			Demand: "a flood of requests loses none"},
		{Name: "wake-up", Check: whole(wakeUp),
			Demand: "a rank that sleeps serves requests at once"},
		{Name: "peer death", Check: start.peerDeath,
			Demand: "a module can be closed while it has requests to a rank that has died"},
	}
}

// starter selects and starts a framework's subject.
type starter func(*conform.Rank) *node

// whole makes a check of what happens between start and close.
func (start starter) whole(f func(*node)) func(*conform.Rank) {
	return func(r *conform.Rank) {
		n := start(r)
		f(n)
		n.quiet()
		n.Barrier()
		n.Must(n.leave())
	}
}

// Sizes that any carrier moves in different ways.
var sizes = []int{8, 3000, 20000, 1<<20 + 3}

func integrity(n *node) {
	const margin = 3
	for number, size := range conform.BoundarySizes(1<<20, 4<<10) {
		if size == 0 {
			continue
		}
		// The last byte of the segment is reached too. Every third turn is to the rank itself.
		offset, step := []int{margin, segmentSize - size}[number%2], number%n.Size
		to, from := (n.ID+step)%n.Size, (n.ID+n.Size-step)%n.Size
		n.do(put(to, offset, conform.Pattern(size, n.ID, to, number)))
		n.quiet()
		back := make([]byte, size+margin)
		n.do(get(to, offset, back[:size]))
		n.Compare(back, append(conform.Pattern(size, n.ID, to, number), 0, 0, 0), "what a get from rank %d gave, and the memory after it", to)
		n.Barrier()
		around := n.own[offset-margin : min(offset+size+margin, segmentSize)]
		want := slices.Concat(make([]byte, margin), conform.Pattern(size, from, n.ID, number), make([]byte, margin))
		n.Compare(around, want[:len(around)], "a put from rank %d, and the memory around it", from)
		clear(around)
		n.Barrier()
	}
}

func bufferReuse(n *node) {
	shared, err := n.Arena.Alloc(slices.Max(sizes))
	n.Must(err)
	for kind, memory := range [][]byte{make([]byte, len(shared)), shared, n.own[segmentSize/2:]} {
		for _, size := range sizes {
			data, want := memory[:size], conform.Pattern(size, n.ID, n.other, kind)
			copy(data, want)
			n.do(put(n.other, 0, data))
			clear(data)
			n.quiet()
			n.do(get(n.other, 0, data))
			n.Compare(data, want, "a put whose data was cleared on completion")
		}
	}
}

func atomics(n *node) {
	random, model := rand.New(rand.NewPCG(1, uint64(n.ID))), make([]byte, 32)
	for step := range 4 * 4 * int(rma.Xor+1) {
		a := rma.Atomic{Op: rma.AtomicOp(step) % (rma.Xor + 1), Width: uint8(4 << (step % 2)), Operand: random.Uint64()}
		offset := 8 + random.IntN(2)*int(a.Width)
		a.Compare = rma.Atomic{Width: a.Width}.Fetch(model, offset) + random.Uint64N(2)
		if want := a.Fetch(model, offset); step%4 < 2 && a.Op != rma.Load {
			n.do(update(n.other, offset, a))
			n.quiet()
		} else if got := n.fetch(n.other, offset, a); got != want {
			n.Failf("%+v returned %#x, not %#x", a, got, want)
		}
		words := make([]byte, len(model))
		n.do(get(n.other, 0, words))
		n.Compare(words, model, "the memory around offset %d after %+v", offset, a)
	}
}

func order(n *node) {
	for round := 1; round <= 48; round++ {
		size := sizes[round%len(sizes)]
		want := conform.Pattern(size, n.other, n.ID, round)
		n.do(put(n.other, 8, conform.Pattern(size, n.ID, n.other, round)))
		n.fence()
		if round%3 == 0 {
			n.do(update(n.other, 0, rma.Atomic{Op: rma.Add, Width: 8, Operand: 1}))
		} else {
			n.do(put(n.other, 0, binary.LittleEndian.AppendUint64(nil, uint64(round))))
		}
		n.Step("waiting for the flag of round %d", round)
		for n.word(0) != uint64(round) {
			n.Locked(func() { n.Engine.Poll() }) // a store wakes nobody
		}
		n.Compare(n.own[8:][:size], want, "a put whose flag has arrived")
		n.Barrier()
	}
}

func quiet(n *node) {
	second := n.newLane()
	defer second.close()
	for round := range 48 {
		want := conform.Pattern(sizes[round%len(sizes)], n.ID, n.other, round)
		n.do(put(n.other, 8, want), update(n.other, 0, rma.Atomic{Op: rma.Swap, Width: 8, Operand: binary.LittleEndian.Uint64(want)}))
		n.quiet()
		got := make([]byte, 8+len(want))
		second.do(get(n.other, 0, got))
		n.Compare(got, slices.Concat(want[:8], want), "a swap and a put, read through another context")
	}
}

func contention(n *node) {
	const batch = 16
	add := rma.Atomic{Op: rma.Add, Width: 8, Operand: 1}
	var rounds [2]uint64
	var group sync.WaitGroup
	for i := range rounds {
		group.Go(func() {
			own := n.newLane()
			defer own.close()
			for began := time.Now(); rounds[i] < 10 || time.Since(began) < 2*conform.Pause; rounds[i]++ {
				own.fetch(0, 0, add)
				adds := make([]*rma.Request, batch-1)
				for j := range adds {
					adds[j] = update(0, 0, add)
				}
				own.do(adds...)
			}
		})
	}
	group.Wait()
	var want uint64
	for _, theirs := range conform.Gather(n.Rank, rounds[0]+rounds[1]) {
		want += batch * theirs
	}
	if got := n.word(0); n.ID == 0 && got != want {
		n.Failf("%d additions of 1 came to %d", want, got)
	}
}

func backPressure(n *node) {
	const count, size = 4096, 1000
	want, got := conform.Pattern(count*size, n.ID, n.other, 0), make([]byte, count*size)
	var puts, gets []*rma.Request
	for offset := 0; offset < len(want); offset += size {
		puts, gets = append(puts, put(n.other, offset, want[offset:][:size])), append(gets, get(n.other, offset, got[offset:][:size]))
	}
	n.do(puts...)
	n.quiet()
	n.do(gets...)
	n.Compare(got, want, "%d puts, read back by as many gets", count)
}

func wakeUp(n *node) {
	if n.ID == 1 {
		return
	}
	const tooLate = time.Second // an engine that nothing wakes looks again after two
	var delay time.Duration
	for range 2 { // one delay may be the host's fault
		n.do(get(1, 0, make([]byte, 8)))
		time.Sleep(conform.Pause)
		began := time.Now()
		n.do(get(1, 0, make([]byte, 8)))
		delay = time.Since(began)
		if delay < tooLate {
			return
		}
	}
	n.Failf("a get from a rank that slept took %v", delay.Round(time.Millisecond))
}

func (start starter) peerDeath(r *conform.Rank) {
	n := start(r)
	n.do(get(n.other, 0, make([]byte, 8)))
	n.Outlives(func() {
		if n.mapped[1] == nil {
			request := get(1, 0, make([]byte, 8))
			request.Region = n.regions[1]
			n.context.Post(request)
		}
	})
	_ = n.leave() // it may fail, but must return
}
