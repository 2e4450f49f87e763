package pml

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca/shm"
)

// Relay is the rank's half of the data path to a pml that [Serve] runs. It is for
// the registry; components have no need of it.
type Relay struct {
	client  *relay.Client[Request]
	channel *relay.Channel
	ranks   int
	numbers map[*Request]uint64 // of the requests that the plugin has, for Cancel
}

// NewRelay returns the handler of a channel to a plugin that has mapped arena.
func NewRelay(env Env, channel *relay.Channel, arena *shm.Arena, staging *relay.Staging) *Relay {
	r := &Relay{channel: channel, ranks: env.Size, numbers: map[*Request]uint64{}}
	r.client = relay.NewClient(format, channel, arena, staging, r.record)
	return r
}

// TrySend is that of [Module].
func (r *Relay) TrySend(to Envelope, data []byte) bool {
	if len(data) > maxEager {
		return false
	}
	body, ok := r.client.ClaimEager(uint64(to.Context)<<32|uint64(uint32(to.Tag)), peerSize, len(data))
	if !ok {
		return false
	}
	le.PutUint32(body, uint32(to.Peer))
	shm.CopyShort(body[peerSize:], data)
	r.client.Commit()
	return true
}

// Post is that of [Module].
func (r *Relay) Post(request *Request) {
	pending := r.client.Begin(request, &request.Completion)
	r.numbers[request] = pending.Number
	c := command{op: request.Op, envelope: request.Envelope, message: request.Message}
	if request.Op.hasBuffer() && request.Buffer.Size() > 0 {
		direction := relay.Incoming
		if request.Op.Sends() {
			direction = relay.Outgoing
		}
		offset, ok := r.client.Place(pending, request.Buffer, direction)
		if !ok {
			return
		}
		c.offset = offset
		c.length = uint64(request.Buffer.Size())
	}
	var body [commandSize]byte
	c.encode(&body)
	r.client.Post(pending, body[:])
}

func (o Op) hasBuffer() bool { return o.Sends() || o.Receives() }

// Cancel is that of [Module].
func (r *Relay) Cancel(request *Request) {
	if number, ok := r.numbers[request]; ok {
		r.channel.Send(kindCancel, number, nil)
	}
}

// Receive takes a frame from the plugin.
func (r *Relay) Receive(kind uint8, word uint64, body []byte) error {
	return r.client.Receive(kind, word, body)
}

func (r *Relay) record(request *Request, outcome []byte) (received int, ok bool) {
	status, message, ok := decodeOutcome(outcome, r.ranks)
	if !ok {
		return 0, false
	}
	request.Status = status
	request.Message = message
	delete(r.numbers, request)
	if !status.Matched {
		return 0, true
	}
	return status.Size, true
}
