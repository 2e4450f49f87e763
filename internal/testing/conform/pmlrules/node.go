package pmlrules

import (
	"fmt"
	"time"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// node is a rank with the subject selected and started.
type node struct {
	*conform.Rank
	stack *stack.Stack
	other int // the other rank of a pair
}

func start(r *conform.Rank) *node {
	if c, linked := r.Linked.(pml.Component); linked {
		c.Open = conform.Skipping(r, c.Open)
		r.Linked = c
	}
	n := &node{Rank: r, stack: r.Start(), other: r.ID ^ 1}
	r.Barrier()
	return n
}

func (n *node) leave() error {
	n.Step("closing the module")
	return n.stack.Close()
}

func envelope(peer, tag int) pml.Envelope { return pml.Envelope{Peer: int32(peer), Tag: int32(tag)} }

var opNames = [...]string{
	pml.Send: "Send", pml.SendSync: "SendSync", pml.SendReady: "SendReady", pml.SendBuffered: "SendBuffered",
	pml.Recv: "Recv", pml.Probe: "Probe", pml.TryProbe: "TryProbe",
	pml.Claim: "Claim", pml.TryClaim: "TryClaim", pml.RecvClaimed: "RecvClaimed",
}

func describe(r *pml.Request) string {
	e := r.Envelope
	return fmt.Sprintf("a %s of %d bytes (peer %d, tag %d, context %d)", opNames[r.Op], r.Buffer.Size(), e.Peer, e.Tag, e.Context)
}

func (n *node) post(r *pml.Request) *pml.Request {
	n.Step("posting %s", describe(r))
	n.Locked(func() {
		n.Must(n.Engine.Err())
		defer n.Guard("Post")()
		n.stack.PML.Post(r)
	})
	return r
}

func (n *node) begin(op pml.Op, e pml.Envelope, data []byte) *pml.Request {
	return n.post(&pml.Request{Op: op, Envelope: e, Buffer: mca.Buffer{Bytes: data}})
}

// trySend needs the engine locked.
func (n *node) trySend(e pml.Envelope, data []byte) bool {
	defer n.Guard("TrySend")()
	return n.stack.PML.TrySend(e, data)
}

func (n *node) cancel(r *pml.Request) {
	n.Locked(func() {
		if !r.Completion.Done() {
			defer n.Guard("Cancel")()
			n.stack.PML.Cancel(r)
		}
	})
}

func (n *node) wait(requests ...*pml.Request) {
	for _, r := range requests {
		n.Step("waiting for %s", describe(r))
		n.Await(r.Completion.Done)
	}
}

// stillPending checks that requests do not complete in the next moment.
func (n *node) stillPending(why string, requests ...*pml.Request) {
	time.Sleep(conform.Pause)
	n.Locked(func() {
		for _, r := range requests {
			if r.Completion.Done() {
				n.Failf("%s completed, although %s", describe(r), why)
			}
		}
	})
}

// message is what one rank sends to another. Its number decides its bytes.
type message struct {
	tag, size, number int
	context           uint32
}

func (m message) envelope(peer int) pml.Envelope {
	e := envelope(peer, m.tag)
	e.Context = m.context
	return e
}

// send begins a standard send as a program's does. Its data is returned in the request.
func (n *node) send(to int, m message) *pml.Request {
	r := &pml.Request{Op: pml.Send, Envelope: m.envelope(to), Buffer: mca.Buffer{Bytes: conform.Pattern(m.size, n.ID, to, m.number)}}
	var sent bool
	n.Locked(func() {
		sent = m.number%2 == 0 && n.trySend(r.Envelope, r.Buffer.Bytes)
		if sent {
			n.Engine.Complete(&r.Completion)
		}
	})
	if sent {
		return r
	}
	return n.post(r)
}

func (n *node) sendAll(to int, messages []message) (sends []*pml.Request) {
	for _, m := range messages {
		sends = append(sends, n.send(to, m))
	}
	return sends
}

// slack is the room that a receive has beyond its message. It must stay untouched.
const slack = 16

func (n *node) recv(e pml.Envelope, m message) *pml.Request {
	return n.begin(pml.Recv, e, make([]byte, m.size+slack))
}

// matched waits for a receive or a probe, and checks that it found m.
func (n *node) matched(r *pml.Request, from int, m message) {
	n.wait(r)
	if want := (pml.Status{Peer: int32(from), Tag: int32(m.tag), Size: m.size, Matched: true}); r.Status != want {
		n.Failf("%s has the status %+v, not %+v", describe(r), r.Status, want)
	}
}

// received waits for a receive, and checks that it holds m, if that fits.
func (n *node) received(r *pml.Request, from int, m message) {
	n.matched(r, from, m)
	if m.size > len(r.Buffer.Bytes) {
		return
	}
	want := make([]byte, len(r.Buffer.Bytes))
	copy(want, conform.Pattern(m.size, from, n.ID, m.number))
	n.Compare(r.Buffer.Bytes, want, "the buffer of %s", describe(r))
}

// pairUp has each rank send the messages to the other, and post receive(i) for
// each: before the sends if they are to be expected, or else after.
func (n *node) pairUp(expected bool, messages []message, receive func(i int) *pml.Request) (sends, receives []*pml.Request) {
	n.Barrier()
	if !expected {
		sends = n.sendAll(n.other, messages)
		n.Barrier()
		time.Sleep(conform.Pause / 5) // most likely they have arrived; right either way
	}
	for i := range messages {
		receives = append(receives, receive(i))
	}
	if expected {
		n.Barrier()
		sends = n.sendAll(n.other, messages)
	}
	return sends, receives
}

// bothWays checks that receive(i) takes message i, expected and unexpected.
func (n *node) bothWays(messages []message, receive func(i int) *pml.Request) {
	for _, expected := range []bool{true, false} {
		sends, receives := n.pairUp(expected, messages, receive)
		for i, m := range messages {
			n.received(receives[i], n.other, m)
		}
		n.wait(sends...)
	}
	n.Barrier()
}

// exchange is bothWays with a plain receive for each message.
func (n *node) exchange(messages ...message) {
	n.bothWays(messages, func(i int) *pml.Request { return n.recv(messages[i].envelope(n.other), messages[i]) })
}

// ofSizes returns a message of each size, all with one tag.
func ofSizes(sizes ...int) []message {
	messages := make([]message, len(sizes))
	for i, size := range sizes {
		messages[i] = message{size: size, number: i}
	}
	return messages
}
