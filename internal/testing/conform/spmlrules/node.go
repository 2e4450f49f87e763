package spmlrules

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

const segmentSize = 4 << 20

// node is a rank with the subject selected and started.
type node struct {
	*conform.Rank
	stack    *stack.Stack
	segments *stack.Segments
	own      []byte
	other    int // the other rank of a pair
	lane         // a first context
}

func start(r *conform.Rank) *node {
	if c, linked := r.Linked.(spml.Component); linked {
		c.Open = conform.Skipping(r, c.Open)
		r.Linked = c
	}
	n := &node{Rank: r, stack: r.Start(), other: r.ID ^ 1}
	file, err := shm.Create("gomca-conform", segmentSize)
	r.Must(err)
	n.own, err = shm.Map(file, 0, segmentSize)
	r.Must(err)
	n.segments, err = n.stack.StartSPML(context.Background(), spml.Segment{File: file, Bytes: n.own})
	r.Must(err)
	n.lane = n.newLane()
	r.Barrier()
	return n
}

func (n *node) leave() error {
	n.Step("closing the module")
	return n.stack.Close()
}

// word reads this rank's own memory.
func (n *node) word(offset int) uint64 { return atomic.LoadUint64(shm.Word(n.own, offset)) }

// lane is a context that also reaches the ranks that were handed over.
type lane struct {
	node    *node
	context spml.Context // nil if all were
}

func (n *node) newLane() lane {
	if n.segments.Carrier == nil {
		return lane{node: n}
	}
	n.Step("making a context")
	c, err := n.segments.Carrier.NewContext()
	n.Must(err)
	return lane{n, c}
}

func (l lane) close() {
	if l.quiet(); l.context != nil {
		l.node.Step("closing a context")
		l.node.Must(l.context.Close())
	}
}

func describe(r *spml.Request) string {
	name := [...]string{spml.Put: "a Put", spml.Get: "a Get", spml.Update: "an Update", spml.Fence: "a Fence", spml.Quiet: "a Quiet"}[r.Op]
	if r.Op >= spml.Fence {
		return name
	}
	return fmt.Sprintf("%s with %d bytes, at offset %d of rank %d", name, len(r.Data), r.Offset, r.Rank)
}

func (l lane) post(requests ...*spml.Request) {
	n := l.node
	n.Step("posting %s", describe(requests[0]))
	n.Locked(func() {
		n.Must(n.Engine.Err())
		defer n.Guard("Post")()
		for _, r := range requests {
			if mapped := n.segments.Mapped[r.Rank]; mapped == nil || r.Op >= spml.Fence && l.context != nil {
				l.context.Post(r)
			} else {
				r.Perform(mapped)
				n.Engine.Complete(&r.Completion)
			}
		}
	})
}

// do posts all of the requests, and then waits for them.
func (l lane) do(requests ...*spml.Request) {
	l.post(requests...)
	for _, r := range requests {
		l.node.Step("waiting for %s", describe(r))
		l.node.Await(r.Completion.Done)
	}
}

func put(rank, offset int, data []byte) *spml.Request {
	return &spml.Request{Op: spml.Put, Rank: rank, Offset: offset, Data: data}
}

func get(rank, offset int, data []byte) *spml.Request {
	return &spml.Request{Op: spml.Get, Rank: rank, Offset: offset, Data: data}
}

func update(rank, offset int, a spml.Atomic) *spml.Request {
	return &spml.Request{Op: spml.Update, Rank: rank, Offset: offset, Atomic: a}
}

func (l lane) fetch(rank, offset int, a spml.Atomic) uint64 {
	r, old := update(rank, offset, a), make([]byte, 8)
	r.Data = old[:a.Width]
	l.do(r)
	return binary.LittleEndian.Uint64(old)
}

func (l lane) fence() { l.do(&spml.Request{Op: spml.Fence}) }

func (l lane) quiet() { l.do(&spml.Request{Op: spml.Quiet}) }
