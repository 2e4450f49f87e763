// Package ugni is the btl that speaks the protocol of Cray's uGNI: short
// messages through mailboxes with credits, and longer ones by an RDMA get.
//
// Its one device is a software model in shared memory, since Cray's library is
// not public. The model injects faults on request, so that a program can be
// tried on an unreliable fabric. It drives no hardware. Importing the package
// links it into a program, which then needs no relay.
package ugni

import (
	"fmt"
	"math"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/mux"
	"github.com/gomca/gomca/params"
)

var (
	faultRates = params.List("faults", nil,
		"Faults that the device, which is a software model and drives no hardware, injects: KIND=CHANCE, for the kinds overrun (of the remote completion queue), recoverable and fatal (errors of an RDMA get).",
		params.Level(1))
	faultSeed = params.Int("fault_seed", 1, "Seed of the injected faults.", params.Range(0, math.MaxInt64))
	retries   = params.Int("rdma_max_retries", 16,
		"Attempts at an RDMA get that meets recoverable errors.", params.Range(1, 1<<20))
)

// Component is btl/ugni.
var Component = btl.Component{
	Name: "ugni", Priority: 30, Relays: true, Needs: mca.Needs{ByName: true},
	Params: []params.Decl{faultRates, faultSeed, retries},
	Open:   open,
}

func init() { mca.Link(Component) }

func open(env btl.Env) (btl.Module, error) {
	f, err := newFaults(faultRates.Get(env.Params), uint64(faultSeed.Get(env.Params)), env.Rank)
	if err != nil {
		return nil, fmt.Errorf("btl_ugni_faults: %w", err)
	}
	dev, err := newModel(env.Rank, env.Size, f)
	if err != nil {
		return nil, err
	}
	return mux.New(env, newProtocol(dev, env, retries.Get(env.Params)), mux.Options{})
}
