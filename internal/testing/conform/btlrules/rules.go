// Package btlrules is the contract of a btl, as rules that can be checked.
package btlrules

import (
	"slices"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
)

// Suite holds the rules.
var Suite = conform.Suite{Framework: "btl", Rules: []conform.Rule{
	{Name: "life cycle", Check: whole(func(*node) {}),
		Demand: "a module opens, gives the same answer to Reaches at both ends, starts and closes"},
	{Name: "delivery", Check: whole(delivery),
		Demand: "every frame that a link takes arrives once"},
	{Name: "order", Check: whole(order),
		Demand: "the frames of a link arrive in the order in which it took them"},
	{Name: "integrity", Check: whole(integrity),
		Demand: "a body of any size up to MaxBody arrives unchanged, and in its turn"},
	{Name: "buffer reuse", Check: whole(bufferReuse),
		Demand: "a link keeps no reference to a frame that it has taken"},
	{Name: "back-pressure", Check: whole(backPressure),
		Demand: "a link to a rank that does not read becomes full, loses nothing, and recovers"},
	{Name: "wake-up", Check: whole(wakeUp),
		Demand: "a frame wakes a rank that sleeps"},
	{Name: "many peers", Check: whole(manyPeers), Ranks: 4,
		Demand: "each link joins the two ranks that it was made for, also when both dial at once"},
	{Name: "lanes", Check: whole(lanes),
		Demand: "a link is accepted on the lane on which it was dialled"},
	{Name: "secret", Check: secret,
		Demand: "nothing arrives from a caller that lacks the job's secret"},
	{Name: "large transfers", Check: whole(largeTransfers),
		Demand: "a link carries the framework's transfers, from and to any memory"},
	{Name: "handover", Check: whole(handover),
		Demand: "rings and streams stay usable when their module is closed"},
	{Name: "orderly close", Check: orderlyClose,
		Demand: "closing a link delivers what it has taken, and the peer does not take it for a death"},
	{Name: "close while blocked", Check: closeWhileBlocked,
		Demand: "a full link, and a module that waits in Accept, can be closed"},
	{Name: "peer death", Check: peerDeath,
		Demand: "a link to a rank that has died ends with an error other than io.EOF, at the latest when it is sent to"},
}}

// whole makes a check of what happens between start and close.
func whole(f func(*node)) func(*conform.Rank) {
	return func(r *conform.Rank) {
		n := start(r)
		f(n)
		n.close()
	}
}

func (n *node) needOtherRank() {
	if n.partner == n.ID {
		n.Skip("the component reaches only its own rank")
	}
}

const burst = 2000

func delivery(n *node) {
	n.Locked(func() { n.anyOrder = true })
	n.Barrier()
	n.exchange(make([]int, burst)...)
}

func order(n *node) { n.exchange(make([]int, burst)...) }

func integrity(n *node) {
	sizes := conform.BoundarySizes(btl.MaxBody)
	n.exchange(sizes...)
	// A small frame must not overtake a large one that travels by other means.
	n.exchange(slices.Repeat([]int{btl.MaxBody, 1, 5000, 0}, 20)...)
}

func bufferReuse(n *node) {
	for _, size := range slices.Repeat([]int{8, 1000, 20000, btl.MaxBody}, 25) {
		clear(n.send(n.partner, size))
	}
	n.settle()
}

// fillFromRank0 leaves the link of rank 0 full, and every engine locked.
func (n *node) fillFromRank0() {
	n.exchange(0)
	n.Engine.Lock()
	n.Barrier()
	if n.ID == 0 {
		n.fill(n.partner)
	}
	n.Barrier()
}

func backPressure(n *node) {
	n.fillFromRank0()
	n.picky = true
	n.Engine.Unlock()
	n.exchange(slices.Repeat([]int{btl.MaxBody, 100}, 20)...)
}

func wakeUp(n *node) {
	n.needOtherRank()
	n.exchange(0)
	count := 1
	n.Wakes(func() { n.send(1, 8) }, func() { count++; n.await(0, count) })
}

func manyPeers(n *node) {
	for size := range 50 {
		for _, p := range n.peers {
			n.send(p.Rank, 40*size)
		}
	}
	n.settle()
}

func lanes(n *node) {
	if n.accepting == nil {
		n.Skip("Start gave a ring, which serves one lane")
	}
	for size := range 50 {
		n.spare.send(n.partner, size)
		n.send(n.partner, size)
	}
	n.spare.settle()
	n.settle()
}

func largeTransfers(n *node) {
	const size = 3<<20 + 5
	memory := func(shared bool) []byte {
		if !shared {
			return make([]byte, size)
		}
		data, err := n.Arena.Alloc(size)
		n.Must(err)
		return data
	}
	for round := range 4 {
		source, target := mca.Buffer{Bytes: memory(round&1 != 0)}, mca.Buffer{Bytes: memory(round&2 != 0)}
		copy(source.Bytes, conform.Pattern(size, n.ID, n.partner, round))
		var offered, fetched progress.Completion
		var offer uint64
		n.Locked(func() { offer = n.net.Endpoint(n.partner).Offer(&source, &offered) })
		offer = conform.Gather(n.Rank, offer)[n.partner]
		n.Step("moving %d bytes", size)
		n.Locked(func() { n.net.Endpoint(n.partner).Fetch(offer, size, &target, &fetched) })
		n.Await(func() bool { return offered.Done() && fetched.Done() })
		n.Compare(target.Bytes, conform.Pattern(size, n.partner, n.ID, round), "transfer %d", round)
	}
}

func handover(n *node) {
	if !n.handsOver {
		n.Skip("the component relays")
	}
	if n.ID == 0 || n.partner == n.ID { // a crossed dial could outlast the module
		n.send(n.partner, 0)
	}
	n.settle()
	n.Must(n.closeModule())
	n.Barrier()
	n.exchange(8, btl.MaxBody)
}

func orderlyClose(r *conform.Rank) {
	const frames = 20
	n := start(r)
	n.needOtherRank()
	if n.ID == 0 {
		n.send(1, 0)
	}
	n.settle()
	if n.ID == 0 {
		for range frames {
			n.send(1, 500)
		}
		n.Await(n.net.Idle)
		n.leave()
		n.Barrier()
		return
	}
	n.await(0, 1+frames)
	n.Barrier()
	n.Step("watching rank 0 leave")
	n.StaysWell()
	n.leave()
}

func closeWhileBlocked(r *conform.Rank) {
	n := start(r)
	n.fillFromRank0()
	if n.ID == 0 {
		n.Engine.Fail(mca.ErrPeerLost)
		n.Engine.Unlock()
		_, _ = n.closeLinks(), n.closeModule() // they may fail, but must return
	}
	n.Barrier()
}

func peerDeath(r *conform.Rank) {
	n := start(r)
	n.needOtherRank()
	n.exchange(8)
	n.Outlives(func() { n.trySend(1, 8) })
	_, _ = n.closeLinks(), n.closeModule() // they may fail, but must return
}
