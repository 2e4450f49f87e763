package bml

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// When processes outnumber CPUs, each step of a transfer waits for the other rank's turn
// on a CPU, which may take milliseconds. So there an offer names its buffer, and the receiver
// has the kernel read all of it at the match. An empty pull then ends the sender's wait.
//
// That is only for lone transfers, and the first few to each peer. Once both ranks have
// mapped the pool's pages, its two copies are faster than the kernel's one.

const (
	// maxReadAlone bounds the time for which such a read holds the engine's lock.
	maxReadAlone = 8 * maxStep
	// maxSources is how many offers to a peer name their buffers.
	maxSources = 4
)

// Source follows the Offer of buffer, and returns the address to announce with it, or 0 for none.
func (ep *Endpoint) Source(buffer *mca.Buffer) uint64 {
	engine, length := ep.net.engine, len(buffer.Bytes)
	switch {
	case !engine.Options().Crowded || buffer.Layout != nil || length < minNear || length > maxReadAlone:
		return 0
	case engine.SurvivesPeers(): // a failure can end the send, and free its buffer, during the read
		return 0
	case ep.net.transfers.Len() > 1 || ep.access.sources == maxSources:
		return 0
	case !ep.near() || ep.process() == nil || ep.link.CanLend(buffer.Bytes):
		return 0
	}
	ep.access.sources++
	return shm.Address(buffer.Bytes)
}

// FetchFrom is Fetch for an offer that came with what Source returned.
func (ep *Endpoint) FetchFrom(source, offer uint64, length int, buffer *mca.Buffer, done *progress.Completion) {
	suits := source != 0 && buffer.Layout == nil && length <= maxReadAlone && ep.net.transfers.Len() == 0
	if suits && ep.near() && ep.process() != nil && ep.process().Read(buffer.Bytes[:length], source) == nil {
		length = 0
	}
	ep.Fetch(offer, length, buffer, done) // which finds the cause, if the read has failed
}
