package pml

import (
	"fmt"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
)

// Relay is the rank's half of the data path to a pml that [Serve] runs. It is for
// the registry; components have no need of it.
type Relay struct {
	engine  *progress.Engine
	channel *relay.Channel
	arena   *shm.Arena
	staging *relay.Staging
	ranks   int
	credit  int
	posted  queue.Slab[relayed]
	numbers map[*Request]uint64
}

// relayed is a request that the plugin has.
type relayed struct {
	request *Request
	staged  []byte // stands in for a buffer that the plugin cannot reach
}

// NewRelay returns the handler of a channel to a plugin that has mapped arena.
func NewRelay(env Env, channel *relay.Channel, arena *shm.Arena, staging *relay.Staging) *Relay {
	return &Relay{
		engine: env.Engine, channel: channel, arena: arena, staging: staging, ranks: env.Size,
		credit: eagerCredit, numbers: map[*Request]uint64{},
	}
}

// TrySend is that of [Module].
func (r *Relay) TrySend(to Envelope, data []byte) bool {
	if len(data) > maxEager || len(data)+eagerCost > r.credit {
		return false
	}
	body, ok := r.channel.Claim(kindEager, uint64(to.Context)<<32|uint64(uint32(to.Tag)), peerSize+len(data))
	if ok {
		le.PutUint32(body, uint32(to.Peer))
		copy(body[peerSize:], data)
		r.channel.Commit()
		r.credit -= len(data) + eagerCost
	}
	return ok
}

// Post is that of [Module].
func (r *Relay) Post(request *Request) {
	number, entry := r.posted.Add()
	entry.request, r.numbers[request] = request, number
	c := command{op: request.Op, envelope: request.Envelope, message: request.Message}
	if request.Op.hasBuffer() && request.Buffer.Size() > 0 {
		var err error
		if c.offset, err = r.place(entry); err != nil {
			r.engine.Fail(fmt.Errorf("make room for a message on its way to the pml's plugin: %w", err))
			return
		}
		c.length = uint64(request.Buffer.Size())
	}
	var body [commandSize]byte
	c.encode(&body)
	r.channel.Send(kindPost, number, body[:])
}

func (o Op) hasBuffer() bool { return o <= Recv || o == RecvClaimed }

// place returns where in the arena the plugin finds the buffer.
func (r *Relay) place(entry *relayed) (offset uint64, err error) {
	buffer := &entry.request.Buffer
	if offset, ok := r.arena.Locate(buffer.Bytes); ok && buffer.Layout == nil {
		return offset, nil
	}
	if entry.staged, err = r.staging.Get(buffer.Size()); err != nil {
		return 0, err
	}
	if entry.request.Op.Sends() {
		buffer.Read(entry.staged, 0)
	}
	offset, _ = r.arena.Locate(entry.staged)
	return offset, nil
}

// unstage copies a received message out, and leaves its block quick to write again.
func unstage(buffer *mca.Buffer, staged []byte) {
	if buffer.Layout != nil {
		buffer.Write(staged, 0)
	} else {
		shm.Drain(buffer.Bytes, staged)
	}
}

// Cancel is that of [Module].
func (r *Relay) Cancel(request *Request) {
	if number, ok := r.numbers[request]; ok {
		r.channel.Send(kindCancel, number, nil)
	}
}

// Receive takes a frame from the plugin.
func (r *Relay) Receive(kind uint8, word uint64, body []byte) (err error) {
	if kind == kindCredit && word <= uint64(eagerCredit-r.credit) {
		r.credit += int(word)
		return nil
	}
	entry := r.posted.Get(word)
	status, message, ok := decodeOutcome(body, r.ranks)
	if kind != kindDone || entry == nil || !ok {
		return badFrame(kind, word, body)
	}
	request := entry.request
	request.Status, request.Message = status, message
	if entry.staged != nil {
		if status.Matched && !request.Op.Sends() {
			unstage(&request.Buffer, entry.staged[:min(status.Size, len(entry.staged))])
		}
		err = r.staging.Put(entry.staged)
	}
	r.posted.Delete(word)
	delete(r.numbers, request)
	r.engine.Complete(&request.Completion)
	return err
}
