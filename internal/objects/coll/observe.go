package coll

import (
	"cmp"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/runtime/observe"
)

// arrive begins the observation of a blocking collective.
func (c *Comm) arrive(kind Kind, bytes int) *observe.Call {
	call := observe.Begin().Sized(bytes)
	if c.members == 0 {
		c.members = c.hashMembers()
	}
	if c.members != ofSeveralJobs && !kind.amongNeighbors() {
		series := mix(c.members + uint64(c.context)<<8 + uint64(kind))
		call.Meets(observe.Meeting{Series: series, Ranks: len(c.all.peers) + len(c.remote)})
	}
	return call
}

// pollTimed is a poll that counts as waiting, although the engine's clock does not run in it.
func (c *Comm) pollTimed() {
	since := observe.Now()
	c.engine.Poll()
	if call := observe.Current(); call != nil {
		call.Polled += time.Duration(observe.Now() - since)
	}
}

// ofSeveralJobs is the hash of processes that have no common numbers, and no common launcher.
const ofSeveralJobs = 1

// hashMembers gives the same on both sides of an intercommunicator.
func (c *Comm) hashMembers() (hash uint64) {
	for _, peer := range slices.Concat(c.all.peers, c.remote) {
		if int(peer) >= c.process.Size() {
			return ofSeveralJobs
		}
		hash += mix(uint64(peer+1) * golden)
	}
	return hash
}

// bytes is how much a rank gives to the call, or else how much it gets.
func (call *Call) bytes() int {
	size := cmp.Or(call.Send.Size(), call.Recv.Size())
	for _, part := range call.Sends.Parts {
		size += part.Size()
	}
	return size
}
