package pml_test

import (
	"fmt"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mpi"
)

// trace is a pml that prints each send, and leaves the work to ob1. With
// func main() { pml.Serve(trace) }, it is a plugin.
var trace = pml.Component{Name: "trace", Priority: 50, UsesBTL: true, Open: func(env pml.Env) (pml.Module, error) {
	inner, err := ob1.Component.Open(env)
	return tracer{inner}, err
}}

type tracer struct{ pml.Module }

// TrySend declines the short cut, so that every send is posted.
func (tracer) TrySend(pml.Envelope, []byte) bool { return false }

func (t tracer) Post(r *pml.Request) {
	if r.Op.Sends() {
		fmt.Printf("%d bytes to rank %d with tag %d\n", r.Buffer.Size(), r.Envelope.Peer, r.Envelope.Tag)
	}
	t.Module.Post(r)
}

// Linked into a program, the component wins by its priority.
func Example() {
	mca.Link(trace)
	mpi.Main(func(world *mpi.Comm) error {
		return mpi.WaitAll(mpi.Isend(world, []float64{1, 2}, 0, 7), mpi.Irecv(world, make([]float64, 2), 0, 7))
	})
	// Output: 16 bytes to rank 0 with tag 7
}

func ExampleEnvelope_Matches() {
	receive := pml.Envelope{Context: 1, Peer: pml.AnySource, Tag: 7}
	fmt.Println(receive.Matches(pml.Envelope{Context: 1, Peer: 3, Tag: 7}))
	fmt.Println(receive.Matches(pml.Envelope{Context: 2, Peer: 3, Tag: 7}))
	// Output:
	// true
	// false
}
