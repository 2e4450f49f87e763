// The pml of a library that matches tags, made with package tagpml.
package main

import (
	"context"
	"fmt"
	"slices"

	"example.org/outside/library"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/tagpml"
	"github.com/gomca/gomca/params"
)

func main() {
	pml.Serve(pml.Component{Name: "outside", Priority: 1, Params: []params.Decl{tagpml.UnexpectedLimit, device.Staging}, Open: open})
}

func open(env pml.Env) (pml.Module, error) {
	port, err := library.Open(env.Rank)
	if err != nil {
		return nil, err
	}
	e := &endpoint{Port: port, wake: env.Engine.Kick, claimed: map[uint32]library.Message{}}
	return tagpml.New(env, e, tagpml.Options{Name: "pml/outside"})
}

type endpoint struct {
	*library.Port
	wake       func()
	posted     []*device.Record
	unexpected []library.Message
	claimed    map[uint32]library.Message // by record
}

func (e *endpoint) Connect(_ context.Context, job mca.Job, _ func(int, error)) error {
	e.Start(job, e.wake)
	return nil
}

func (e *endpoint) Step(b *device.Batch, _ int) error {
	for _, m := range e.Take() {
		i := slices.IndexFunc(e.posted, func(r *device.Record) bool { return matches(r, m) })
		if i < 0 {
			e.unexpected = append(e.unexpected, m)
			continue
		}
		deliver(e.posted[i], m)
		e.posted = slices.Delete(e.posted, i, i+1)
	}
	b.Post(e.post)
	return nil
}

func (e *endpoint) post(r *device.Record) bool {
	switch r.Kind {
	case device.Recv, device.Peek, device.Claim:
		e.search(r)
	case device.RecvClaimed:
		deliver(r, e.claimed[r.ID])
		delete(e.claimed, r.ID)
	default:
		outcome := device.Done
		if e.Send(int(r.Peer), r.Bits, r.Bytes()) != nil {
			outcome = device.Failed
		}
		r.Finish(outcome)
	}
	return true
}

func (e *endpoint) search(r *device.Record) {
	i := slices.IndexFunc(e.unexpected, func(m library.Message) bool { return matches(r, m) })
	switch {
	case i < 0 && r.Kind == device.Recv:
		e.posted = append(e.posted, r)
		return
	case i < 0:
		r.Finish(device.NoMessage)
		return
	}
	deliver(r, e.unexpected[i])
	if r.Kind == device.Claim {
		e.claimed[r.ID] = e.unexpected[i]
	}
	if r.Kind != device.Peek {
		e.unexpected = slices.Delete(e.unexpected, i, i+1)
	}
}

func matches(r *device.Record, m library.Message) bool {
	return (r.Peer == device.AnyPeer || int(r.Peer) == m.From) && (r.Bits^m.Bits)&^r.Ignore == 0
}

func deliver(r *device.Record, m library.Message) {
	copy(r.Bytes(), m.Data)
	r.Peer, r.Bits, r.Size = int32(m.From), m.Bits, len(m.Data)
	r.Finish(device.Done)
}

func (e *endpoint) Cancel(r *device.Record) error {
	if i := slices.Index(e.posted, r); i >= 0 {
		e.posted = slices.Delete(e.posted, i, i+1)
		r.Finish(device.Cancelled)
	}
	return nil
}

func (*endpoint) Explain(r *device.Record) error    { return fmt.Errorf("cannot send %s", r) }
func (e *endpoint) Arm() (bool, error)              { return e.Idle(), nil }
func (*endpoint) MatchBits() int                    { return 64 }
func (*endpoint) Synchronizes() bool                { return false }
func (*endpoint) PollsCheaply() bool                { return true }
func (*endpoint) Inject(int32, uint64, []byte) bool { return false }
func (*endpoint) Descriptor() int                   { return -1 }
func (*endpoint) Registers() bool                   { return false }
func (*endpoint) Register([]byte) (uintptr, error)  { return 0, nil }
func (*endpoint) Deregister(uintptr) error          { return nil }
