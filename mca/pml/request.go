package pml

import (
	"math"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

const (
	// AnySource, as the peer of a receive or a probe, matches every rank.
	AnySource = -1
	// AnyTag, as the tag of a receive or a probe, matches every tag.
	AnyTag = -1
	// MaxTag is the largest tag. The smallest is 0.
	MaxTag = math.MaxInt32
)

// Envelope addresses a send, or selects messages for a receive or a probe.
type Envelope struct {
	Context uint32
	Peer    int32
	Tag     int32
}

// Matches reports whether e, which may hold wildcards, selects message.
func (e Envelope) Matches(message Envelope) bool {
	return e.Context == message.Context &&
		(e.Peer == message.Peer || e.Peer == AnySource) &&
		(e.Tag == message.Tag || e.Tag == AnyTag)
}

// Op is what a request asks for.
type Op uint8

const (
	// Send completes when the buffer may be reused.
	Send Op = iota
	// SendSync completes only after a receive has matched the message.
	SendSync
	// SendReady is a Send whose receive is known to be posted.
	SendReady
	// SendBuffered is a Send from a copy that no caller waits for.
	SendBuffered
	// Recv takes the first matching message. If that does not fit, the contents of
	// the buffer are unspecified, and nothing beyond it is written.
	Recv
	// Probe completes when a Recv would match, and leaves the message in place.
	Probe
	// TryProbe is a Probe that completes without waiting for a message.
	TryProbe
	// Claim matches like a Recv, but sets the message aside as Request.Message.
	Claim
	// TryClaim is a Claim that completes without waiting for a message.
	TryClaim
	// RecvClaimed receives Request.Message, once.
	RecvClaimed
)

// Sends reports whether the operation is a send, of any mode.
func (o Op) Sends() bool { return o <= SendBuffered }

// Receives reports whether the operation puts a message in its buffer.
func (o Op) Receives() bool { return o == Recv || o == RecvClaimed }

// Request is one operation. A completed request may be reset and posted again.
type Request struct {
	Completion progress.Completion
	Op         Op
	// Persistent promises that the request will be posted again unchanged.
	Persistent bool
	Envelope   Envelope
	Buffer     mca.Buffer
	Message    uint64 // set by a claim, and given to RecvClaimed
	Status     Status // zero when posted, and final at completion
}

// Status is the outcome of a request. A send sets at most Cancelled.
type Status struct {
	Peer, Tag int32
	// Size is the message's whole length. If it exceeds the buffer's, the message
	// was truncated: it is used up, and its sender is not told.
	Size      int
	Matched   bool // false for a cancelled request, or a try that found nothing
	Cancelled bool
}
