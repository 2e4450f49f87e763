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
	"math/bits"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/mux"
	"github.com/gomca/gomca/params"
)

var (
	faultRates = params.List("faults", nil,
		"Faults that the device, which is a software model and drives no hardware, injects: KIND=CHANCE, for the kinds overrun and local_overrun (of the remote and the local completion queue), smsg (an error of a short message), recoverable and fatal (errors of an RDMA get), and lookup (of a get's descriptor).",
		params.Level(1))
	faultSeed = params.Int("fault_seed", 1, "Seed of the injected faults.", params.Range(0, math.MaxInt64))
	retries   = params.Int("rdma_max_retries", 16,
		"Attempts at an RDMA get that meets recoverable errors.", params.Range(1, 1<<20))
	shortRetries = params.Int("smsg_max_retries", 16, "Attempts that the device makes at a short message.", params.Range(1, 1<<20))
	localDepth   = params.Int("local_cq_size", 64, "Events that the local completion queue holds, and so operations under way.", params.Range(1, 1<<20))
	remoteDepth  = params.Int("remote_cq_size", 256, "Events that the remote completion queue holds, rounded up to a power of two. After more, the rank reads all of its mailboxes.", params.Range(1, 1<<20))
	credits      = params.Int("smsg_max_credits", 32, "Short messages that a mailbox holds.", params.Range(1, 1<<12))
	shortLimit   = params.Size("smsg_limit", 8<<10, "The size of a place in a mailbox. A message that does not fit is fetched by an RDMA get.", params.Range(64, 16<<10))
)

// Component is btl/ugni.
var Component = btl.Component{
	Name: "ugni", Priority: 30, Relays: true, Needs: mca.Needs{ByName: true},
	Params: []params.Decl{faultRates, faultSeed, retries, shortRetries, localDepth, remoteDepth, credits, shortLimit},
	Open:   open,
}

func init() { mca.Link(Component) }

func open(env btl.Env) (btl.Module, error) {
	f, err := newFaults(faultRates.Get(env.Params), uint64(faultSeed.Get(env.Params)), env.Rank)
	if err != nil {
		return nil, fmt.Errorf("btl_ugni_faults: %w", err)
	}
	s := sizes{
		localDepth: localDepth.Get(env.Params), remoteDepth: 1 << bits.Len(uint(remoteDepth.Get(env.Params)-1)),
		credits: credits.Get(env.Params), shortLimit: shortLimit.Get(env.Params),
	}
	dev, err := newModel(env.Rank, env.Size, s, shortRetries.Get(env.Params), f)
	if err != nil {
		return nil, err
	}
	return mux.New(env, newProtocol(dev, s, env, retries.Get(env.Params)), mux.Options{})
}
