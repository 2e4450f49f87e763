package pmlrules

import (
	"slices"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/pml"
)

// maxContext is the largest that a communicator has.
const maxContext = 1<<16 - 1

func matching(n *node) {
	var messages []message
	for _, context := range []uint32{0, 1, 1 << 8, 1 << 15, maxContext} {
		for _, tag := range []int{0, 1, 1 << 16, 1 << 24, 1 << 30, pml.MaxTag} {
			messages = append(messages, message{context: context, tag: tag, size: small + len(messages), number: len(messages)})
		}
	}
	for _, expected := range []bool{true, false} {
		backward := func(i int) message { return messages[len(messages)-1-i] }
		sends, receives := n.pairUp(expected, messages, func(i int) *pml.Request {
			return n.recv(backward(i).envelope(n.other), message{size: 100})
		})
		for i, r := range receives {
			n.received(r, n.other, backward(i))
		}
		n.wait(sends...)
	}
}

func wildcards(n *node) {
	// Receives of all four forms keep their order, and leave another context alone.
	elsewhere := message{context: 1, tag: 3, size: small}
	sendElsewhere := n.send(n.other, elsewhere)
	messages := ofSizes(slices.Repeat([]int{small, medium, 10 * medium}, 4)...)
	for i := range messages {
		messages[i].tag = 3 + i%2
	}
	n.bothWays(messages, func(i int) *pml.Request {
		peer, tag := []int{pml.AnySource, n.other}[i/2%2], []int{pml.AnyTag, messages[i].tag}[i/4%2]
		return n.recv(envelope(peer, tag), messages[i])
	})
	n.received(n.recv(elsewhere.envelope(pml.AnySource), elsewhere), n.other, elsewhere)
	n.wait(sendElsewhere)
	n.Barrier()

	// Rank 0 takes one rank's messages by name, and the others' as they come.
	messages = messages[:3]
	if n.ID != 0 {
		n.wait(n.sendAll(0, messages)...)
		return
	}
	named := n.Size - 1
	for _, m := range messages {
		n.received(n.recv(envelope(named, pml.AnyTag), m), named, m)
	}
	taken := make([]int, named)
	for range (named - 1) * len(messages) {
		r := n.recv(envelope(pml.AnySource, pml.AnyTag), messages[2])
		n.wait(r)
		from := int(r.Status.Peer)
		if from < 1 || from >= named || taken[from] == len(messages) {
			n.Failf("%s names rank %d, from which no message is due", describe(r), from)
		}
		n.received(r, from, messages[taken[from]])
		taken[from]++
	}
}

// findsNothing checks that a TryProbe or a TryClaim completes unmatched.
func (n *node) findsNothing(op pml.Op, e pml.Envelope) {
	r := n.begin(op, e, nil)
	n.wait(r)
	if r.Status.Matched {
		n.Failf("%s found a message that should not be there: %+v", describe(r), r.Status)
	}
}

func probe(n *node) {
	anything := envelope(pml.AnySource, pml.AnyTag)
	n.findsNothing(pml.TryProbe, anything)
	early := n.begin(pml.Probe, anything, nil)
	n.stillPending("nothing was sent", early)
	n.Barrier()
	messages := []message{{tag: 5, size: large}, {tag: 6, size: small}, {tag: 5}}
	sends := n.sendAll(n.other, messages)
	n.matched(early, n.other, messages[0])
	n.matched(n.begin(pml.Probe, envelope(n.other, 6), nil), n.other, messages[1])
	n.findsNothing(pml.TryProbe, envelope(n.other, 7))
	for _, m := range messages {
		n.matched(n.begin(pml.Probe, anything, nil), n.other, m)
		n.matched(n.begin(pml.TryProbe, m.envelope(n.other), nil), n.other, m)
		n.received(n.recv(anything, m), n.other, m)
	}
	n.findsNothing(pml.TryProbe, anything)
	n.wait(sends...)
}

func claim(n *node) {
	e := envelope(n.other, 0)
	n.findsNothing(pml.TryClaim, e)
	claims := []*pml.Request{n.begin(pml.Claim, e, nil)}
	n.Barrier()
	messages := ofSizes(large, small, medium, 0, small+1)
	sends := n.sendAll(n.other, messages)
	n.matched(claims[0], n.other, messages[0])
	for i, op := range []pml.Op{pml.Claim, pml.TryClaim, pml.Claim} {
		m := messages[1+i]
		n.matched(n.begin(pml.Probe, e, nil), n.other, m)
		claims = append(claims, n.begin(op, e, nil))
		n.matched(claims[1+i], n.other, m)
	}
	n.received(n.recv(e, messages[4]), n.other, messages[4])
	n.findsNothing(pml.TryProbe, e)
	for i, c := range slices.Backward(claims) {
		r := &pml.Request{Op: pml.RecvClaimed, Envelope: e, Message: c.Message}
		r.Buffer.Bytes = make([]byte, messages[i].size+slack)
		n.received(n.post(r), n.other, messages[i])
	}
	n.wait(sends...)
}

func cancel(n *node) {
	m := message{size: small}
	for _, op := range []pml.Op{pml.Recv, pml.Probe, pml.Claim} {
		r := n.begin(op, m.envelope(n.other), make([]byte, m.size))
		n.cancel(r)
		n.wait(r)
		if !r.Status.Cancelled || r.Status.Matched {
			n.Failf("%s, which nothing could match, has the status %+v after Cancel", describe(r), r.Status)
		}
	}
	n.Barrier()
	n.exchange(m)

	// A receive that is cancelled as its message arrives has it, or leaves it.
	for _, m := range ofSizes(slices.Repeat([]int{small, large}, 3)...) {
		send, recv := n.send(n.other, m), n.recv(m.envelope(n.other), m)
		n.cancel(recv)
		n.wait(recv)
		if recv.Status.Cancelled {
			recv = n.recv(m.envelope(n.other), m)
		}
		n.received(recv, n.other, m)
		n.wait(send)
	}

	// A send need not be cancelled, but its status must say what became of it.
	doubted, marker := n.begin(pml.SendSync, envelope(n.other, 1), nil), message{tag: 1, size: small}
	n.cancel(doubted)
	sendMarker := n.send(n.other, marker)
	n.Barrier()
	recv := n.recv(marker.envelope(n.other), marker)
	n.wait(recv)
	arrived := recv.Status.Size == 0
	if arrived {
		recv = n.recv(marker.envelope(n.other), marker)
	}
	n.received(recv, n.other, marker)
	n.wait(doubted, sendMarker)
	arrived = conform.Gather(n.Rank, arrived)[n.other]
	if arrived == doubted.Status.Cancelled {
		n.Failf("%s has Cancelled %t, and whether it was received is %t too", describe(doubted), arrived, arrived)
	}
}
