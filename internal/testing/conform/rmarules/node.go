package rmarules

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

const segmentSize = 4 << 20

// node is a rank with the subject selected and started.
type node struct {
	*conform.Rank
	stack   *stack.Stack
	carrier rma.Carrier // nil if every rank is mapped
	osc     *oscSubject // nil for an spml
	exposure
	other int // the other rank of a pair
	lane      // a first context
}

// exposure is a region on each rank.
type exposure struct {
	own     []byte
	mapped  [][]byte // by rank; nil where the carrier serves
	regions []int    // by rank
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
	context rma.Context // nil if all were
}

func (n *node) newLane() lane {
	if n.carrier == nil {
		return lane{node: n}
	}
	n.Step("making a context")
	c, err := n.carrier.NewContext()
	n.Must(err)
	return lane{n, c}
}

func (l lane) close() {
	l.quiet()
	if l.context != nil {
		l.node.Step("closing a context")
		l.node.Must(l.context.Close())
	}
}

func describe(r *rma.Request) string {
	name := [...]string{rma.Put: "a Put", rma.Get: "a Get", rma.Update: "an Update", rma.Fence: "a Fence", rma.Quiet: "a Quiet"}[r.Op]
	if r.Op >= rma.Fence {
		return name
	}
	return fmt.Sprintf("%s with %d bytes, at offset %d of rank %d", name, len(r.Data), r.Offset, r.Rank)
}

func (l lane) post(requests ...*rma.Request) {
	n := l.node
	n.Step("posting %s", describe(requests[0]))
	n.Locked(func() {
		n.Must(n.Engine.Err())
		defer n.Guard("Post")()
		for _, r := range requests {
			if mapped := n.mapped[r.Rank]; mapped == nil || r.Op >= rma.Fence && l.context != nil {
				r.Region = n.regions[r.Rank]
				l.context.Post(r)
			} else {
				r.Perform(mapped)
				n.Engine.Complete(&r.Completion)
			}
		}
	})
}

// do posts all of the requests, and then waits for them.
func (l lane) do(requests ...*rma.Request) {
	l.post(requests...)
	for _, r := range requests {
		l.node.Step("waiting for %s", describe(r))
		l.node.Await(r.Completion.Done)
	}
}

func put(rank, offset int, data []byte) *rma.Request {
	return &rma.Request{Op: rma.Put, Rank: rank, Offset: offset, Data: data}
}

func get(rank, offset int, data []byte) *rma.Request {
	return &rma.Request{Op: rma.Get, Rank: rank, Offset: offset, Data: data}
}

func update(rank, offset int, a rma.Atomic) *rma.Request {
	return &rma.Request{Op: rma.Update, Rank: rank, Offset: offset, Atomic: a}
}

func (l lane) fetch(rank, offset int, a rma.Atomic) uint64 {
	r, old := update(rank, offset, a), make([]byte, 8)
	r.Data = old[:a.Width]
	l.do(r)
	return binary.LittleEndian.Uint64(old)
}

func (l lane) fence() { l.do(&rma.Request{Op: rma.Fence}) }

func (l lane) quiet() { l.do(&rma.Request{Op: rma.Quiet}) }
