// Package pmlrules is the contract of a pml, as rules that can be checked.
package pmlrules

import (
	"slices"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// Suite holds the rules.
var Suite = conform.Suite{Framework: "pml", Rules: []conform.Rule{
	{Name: "life cycle", Check: whole(func(*node) {}),
		Demand: "a module opens, starts and closes"},
	{Name: "delivery", Check: whole(delivery),
		Demand: "every message is received, whether its receive is posted before it arrives or after"},
	{Name: "order", Check: whole(order),
		Demand: "messages from one rank match in the order of their sends, and receives in the order of their posting"},
	{Name: "integrity", Check: whole(integrity),
		Demand: "a message of any size arrives unchanged, and nothing is written beyond it"},
	{Name: "buffer reuse", Check: whole(bufferReuse),
		Demand: "a buffer, and its request, may be used again as soon as the request completes"},
	{Name: "matching", Check: whole(matching),
		Demand: "a receive takes only a message with its context and tag"},
	{Name: "wildcards", Check: whole(wildcards), Ranks: 4,
		Demand: "AnySource and AnyTag match every rank and tag of one context, and the status tells which"},
	{Name: "self", Check: whole(self),
		Demand: "a rank can send to itself"},
	{Name: "send modes", Check: whole(sendModes),
		Demand: "every mode delivers, and SendSync completes only after a receive has matched it"},
	{Name: "truncation", Check: whole(truncation),
		Demand: "a receive that is too short writes nothing beyond its buffer, reports the whole size and uses the message up, and the send succeeds"},
	{Name: "probe", Check: whole(probe),
		Demand: "a probe reports the message that a receive would take, and leaves it in place"},
	{Name: "claim", Check: whole(claim),
		Demand: "a claimed message is hidden from every receive but its RecvClaimed"},
	{Name: "cancel", Check: whole(cancel),
		Demand: "a cancelled request completes, and either matched nothing or says that it was not cancelled"},
	{Name: "layouts", Check: whole(layouts),
		Demand: "a buffer is read and written through its Layout, and may be in shared memory"},
	{Name: "back-pressure", Check: whole(backPressure),
		Demand: "a flood of unexpected messages loses none, and the last can be received first"},
	{Name: "wake-up", Check: whole(wakeUp),
		Demand: "a message wakes a rank that sleeps"},
	{Name: "orderly close", Check: orderlyClose,
		Demand: "a peer does not take the closing of a module for a death"},
	{Name: "close while blocked", Check: closeWhileBlocked,
		Demand: "a module can be closed while it has requests that cannot complete"},
	{Name: "peer death", Check: peerDeath,
		Demand: "the engine is failed when a rank has died, at the latest when that rank is sent to"},
}}

// whole makes a check of what happens between start and close.
func whole(f func(*node)) func(*conform.Rank) {
	return func(r *conform.Rank) {
		n := start(r)
		f(n)
		n.Barrier()
		n.Must(n.leave())
	}
}

// Sizes that any pml sends in different ways.
const (
	small  = 8
	medium = 20000
	large  = 1<<20 + 3
)

func delivery(n *node) {
	messages := make([]message, 200)
	for i := range messages {
		messages[i] = message{tag: i, number: i}
	}
	n.exchange(messages...)
}

func order(n *node) {
	// The messages differ in size, so that the status shows which one a receive took.
	var sizes []int
	for i := range 60 {
		sizes = append(sizes, []int{small, medium, small, 10 * medium}[i%4]+i)
	}
	messages := ofSizes(sizes...)
	for _, expected := range []bool{true, false} {
		sends, receives := n.pairUp(expected, messages, func(i int) *pml.Request {
			return n.recv(envelope(n.other, 0), message{size: 11 * medium})
		})
		for i, m := range messages {
			n.matched(receives[i], n.other, m)
		}
		n.wait(sends...)
	}
}

func integrity(n *node) { n.exchange(ofSizes(conform.BoundarySizes(2 << 20)...)...) }

func bufferReuse(n *node) {
	messages := ofSizes(slices.Repeat([]int{small, small, medium, medium, large}, 3)...)
	if n.ID == 0 {
		for _, m := range messages {
			r := n.send(1, m)
			n.wait(r)
			clear(r.Buffer.Bytes)
		}
	} else {
		for _, m := range messages {
			n.received(n.recv(m.envelope(0), m), 0, m)
		}
	}
	for _, size := range []int{small, large} {
		send := &pml.Request{Op: pml.Send, Persistent: true, Envelope: envelope(n.other, 1), Buffer: mca.Buffer{Bytes: make([]byte, size)}}
		recv := &pml.Request{Op: pml.Recv, Persistent: true, Envelope: send.Envelope, Buffer: mca.Buffer{Bytes: make([]byte, size)}}
		for number := range 3 {
			copy(send.Buffer.Bytes, conform.Pattern(size, n.ID, n.other, number))
			for _, r := range []*pml.Request{recv, send} {
				r.Completion, r.Status = progress.Completion{}, pml.Status{}
				n.post(r)
			}
			n.received(recv, n.other, message{tag: 1, size: size, number: number})
			n.wait(send)
		}
	}
}

func self(n *node) {
	n.other = n.ID
	n.exchange(ofSizes(0, small, medium, large)...)
}

func sendModes(n *node) {
	for _, m := range ofSizes(0, small, large) {
		data := conform.Pattern(m.size, n.ID, n.other, m.number)
		for _, mode := range []pml.Op{pml.SendSync, pml.SendReady, pml.SendBuffered} {
			recv := n.recv(m.envelope(n.other), m)
			n.Barrier()
			send := n.begin(mode, m.envelope(n.other), data)
			n.received(recv, n.other, m)
			n.wait(send)
		}
	}
	var sends []*pml.Request
	messages := ofSizes(0, small, large)
	for _, m := range messages {
		sends = append(sends, n.begin(pml.SendSync, m.envelope(n.other), conform.Pattern(m.size, n.ID, n.other, m.number)))
	}
	n.stillPending("no receive was posted", sends...)
	n.Barrier()
	for _, m := range messages {
		n.received(n.recv(m.envelope(n.other), m), n.other, m)
	}
	n.wait(sends...)
}

func truncation(n *node) {
	messages := ofSizes(small, small, medium, large, large, large, small)
	room := []int{0, small - 1, 100, 0, small, large - 1, small}
	var memory [][]byte
	n.bothWays(messages, func(i int) *pml.Request {
		memory = append(memory, make([]byte, room[i]+slack))
		return n.begin(pml.Recv, envelope(n.other, 0), memory[len(memory)-1][:room[i]])
	})
	for _, m := range memory {
		n.Compare(m[len(m)-slack:], make([]byte, slack), "the memory after a buffer of %d bytes", len(m)-slack)
	}
}

// evenBytes is the layout of every second byte.
type evenBytes int

func (l evenBytes) Size() int { return int(l) }

func (evenBytes) Pack(dst, memory []byte, offset int) {
	for i := range dst {
		dst[i] = memory[2*(offset+i)]
	}
}

func (evenBytes) Unpack(memory, src []byte, offset int) {
	for i, b := range src {
		memory[2*(offset+i)] = b
	}
}

func layouts(n *node) {
	kinds := []func(size int) mca.Buffer{
		func(size int) mca.Buffer { return mca.Buffer{Bytes: make([]byte, size)} },
		func(size int) mca.Buffer { return mca.Buffer{Bytes: make([]byte, 2*size), Layout: evenBytes(size)} },
		func(size int) mca.Buffer {
			data, err := n.Arena.Alloc(size)
			n.Must(err)
			return mca.Buffer{Bytes: data}
		},
	}
	for _, m := range ofSizes(small, 10*medium) {
		for _, source := range kinds {
			for _, target := range kinds {
				send := &pml.Request{Op: pml.Send, Envelope: m.envelope(n.other), Buffer: source(m.size)}
				recv := &pml.Request{Op: pml.Recv, Envelope: send.Envelope, Buffer: target(m.size)}
				want := target(m.size)
				send.Buffer.Write(conform.Pattern(m.size, n.ID, n.other, m.number), 0)
				want.Write(conform.Pattern(m.size, n.other, n.ID, m.number), 0)
				n.post(send)
				n.matched(n.post(recv), n.other, m)
				n.Compare(recv.Buffer.Bytes, want.Bytes, "the memory of %s", describe(recv))
				n.wait(send)
			}
		}
	}
}

func backPressure(n *node) {
	flood := ofSizes(slices.Repeat([]int{small, 1000, 16000}, 2000)...)
	last := message{tag: 1, size: small}
	if n.ID == 0 {
		sends := n.sendAll(1, append(flood, last))
		n.Barrier()
		n.wait(sends...)
		return
	}
	n.Barrier()
	n.received(n.recv(last.envelope(0), last), 0, last)
	// One at a time, a relay on a busy host takes so long that the sender seems stuck.
	for window := range slices.Chunk(flood, 100) {
		receives := make([]*pml.Request, len(window))
		for i, m := range window {
			receives[i] = n.recv(m.envelope(0), m)
		}
		for i, m := range window {
			n.received(receives[i], 0, m)
		}
	}
}

func wakeUp(n *node) {
	m := message{size: small}
	n.exchange(m)
	n.Wakes(func() { n.wait(n.send(1, m)) }, func() { n.received(n.recv(m.envelope(0), m), 0, m) })
}

func orderlyClose(r *conform.Rank) {
	n := start(r)
	n.exchange(ofSizes(small, large)...)
	if n.ID == 1 {
		n.Barrier()
		n.Step("watching rank 0 leave")
		n.StaysWell()
	}
	n.Must(n.leave())
	if n.ID == 0 {
		n.Barrier()
	}
}

func closeWhileBlocked(r *conform.Rank) {
	n := start(r)
	n.exchange(message{size: small})
	if n.ID == 1 {
		n.Engine.Lock() // it never reads again
	}
	n.Barrier()
	if n.ID == 0 {
		n.sendAll(1, ofSizes(slices.Repeat([]int{medium / 2, large}, 10)...))
		n.stillPending("nothing was sent", n.recv(envelope(1, 0), message{}), n.begin(pml.Probe, envelope(1, 1), nil))
		n.Locked(func() { n.Engine.Fail(mca.ErrPeerLost) })
		_ = n.leave() // it may fail, but must return
	}
	n.Barrier()
}

func peerDeath(r *conform.Rank) {
	n := start(r)
	n.exchange(message{size: small})
	n.recv(envelope(n.other, 1), message{})
	n.Outlives(func() { n.stack.PML.Post(&pml.Request{Op: pml.SendSync, Envelope: envelope(1, 0)}) })
	_ = n.leave() // it may fail, but must return
}
