package ugni

import (
	"context"

	"github.com/gomca/gomca/mca"
)

// sizes are those of a device's queues and mailboxes. All ranks have the same.
type sizes struct {
	localDepth, remoteDepth int // the events that each completion queue holds
	credits                 int // the places in a mailbox
	shortLimit              int // the size of each
}

// device is what the protocol needs of a network card, in uGNI's terms. Peers
// are named by rank, which is also the instance id of their remote events.
type device interface {
	Addr() string
	String() string
	Reaches(p mca.Peer) error
	// connect sets up the mailboxes. The device calls wake, from any goroutine,
	// for an event that comes while it is armed.
	connect(ctx context.Context, job mca.Job, wake func()) error
	// memory is registered, so that peers can get from it.
	memory() []byte

	// sendShort writes parts, as one message, to our mailbox at the peer. That makes
	// a local event with the message id, and a remote one. It returns false if
	// there is no credit, and an event follows when there is.
	sendShort(peer int, id uint32, parts [3][]byte) bool
	// nextShort returns the oldest message from the peer, or nil.
	nextShort(peer int) []byte
	// releaseShort gives that message's credit back.
	releaseShort(peer int)
	// post begins a get, which makes a local event.
	post(d *descriptor)
	// completed looks up the descriptor of that event. An error has the device's words.
	completed(e event) (*descriptor, error)

	localEvent() event
	remoteEvent() event
	// retransmitted counts the short messages that the device has sent again by itself.
	retransmitted() int
	// arm returns false if there is an event already.
	arm() (idle bool, err error)
	Close() error
}

// descriptor is an RDMA get from a peer's registered memory.
type descriptor struct {
	peer     int
	offset   int
	into     []byte
	attempts int
}

// event is an entry of a completion queue.
type event struct {
	status status
	id     uint32 // a message id if local, and an instance id if remote
	isGet  bool   // the id is then the device's own
	words  string // the device's, for an error
}

type status uint8

const (
	notDone status = iota // the queue is empty
	success
	recoverable
	unrecoverable
	overrun // events have been lost
)

// explain words an event that reports an error.
func (e event) explain() string { return e.status.String() + " (" + e.words + ")" }

func (s status) String() string {
	return [...]string{"not done", "success", "recoverable transaction error", "unrecoverable transaction error", "completion queue overrun"}[s]
}
