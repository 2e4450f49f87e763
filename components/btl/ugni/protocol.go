package ugni

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/mux"
	"github.com/gomca/gomca/mca/shm"
)

// The first byte of a short message.
const (
	tagData     = iota
	tagStartGet // the sender's message id, and the offset and length in its memory
	tagGetDone  // that message id
)

// protocol makes a reliable wire of a device. Remote events are only hints and
// the mailboxes are the truth, so a lost event costs no more than a rescan.
// Local events cannot be rebuilt, so each operation reserves its own.
type protocol struct {
	device
	sizes
	handler    mux.Handler
	log        hclog.Logger
	maxRetries int
	endpoints  []endpoint // by rank
	connected  []int
	stalled    []int // ranks with something to do that found no credit or no slot
	fragments  queue.Slab[fragment]
	reserved   int // slots of the local queue
	space      shm.Spans
	head       [13]byte

	overruns, reposts int
}

type endpoint struct {
	get     descriptor
	getID   uint32
	getting bool // its mailbox waits, to keep the order
	doneIDs queue.FIFO[uint32]
	stalled bool
}

// fragment is a message that is being sent. One that the peer gets ends with
// both its local event and tagGetDone, in either order.
type fragment struct {
	awaited      int
	offset, size int
}

func newProtocol(dev device, s sizes, env mca.Env, maxRetries int) *protocol {
	p := &protocol{device: dev, sizes: s, log: env.Log, maxRetries: maxRetries, endpoints: make([]endpoint, env.Size)}
	p.space.Give(0, len(dev.memory()))
	return p
}

func (p *protocol) Connect(ctx context.Context, job mca.Job, handler mux.Handler) error {
	p.handler = handler
	for _, peer := range job.Peers {
		p.connected = append(p.connected, peer.Rank)
	}
	return p.connect(ctx, job, handler.Wake)
}

func (p *protocol) Send(rank int, head, body []byte, _ bool) (bool, error) {
	size := len(head) + len(body)
	if size < p.shortLimit {
		return p.sendFragment(rank, fragment{awaited: 1}, tagData, head, body), nil
	}
	offset, ok := p.space.Take(size, 4)
	if !ok {
		return false, nil
	}
	place := p.memory()[offset:]
	copy(place[copy(place, head):], body)
	ok = p.sendFragment(rank, fragment{2, offset, size}, tagStartGet, nil, nil)
	if !ok {
		p.space.Give(offset, size)
	}
	return ok, nil
}

func (p *protocol) sendFragment(rank int, f fragment, tag uint8, head, body []byte) bool {
	if p.reserved == p.localDepth {
		return false
	}
	id, place := p.fragments.Add()
	*place = f
	first := append(p.head[:0], tag)
	if tag == tagStartGet {
		for _, n := range [...]int{int(id), f.offset, f.size} {
			first = binary.LittleEndian.AppendUint32(first, uint32(n))
		}
	}
	if !p.sendShort(rank, uint32(id), [...][]byte{first, head, body}) {
		p.fragments.Delete(id)
		return false
	}
	p.reserved++
	return true
}

// advance counts one of the things that a fragment awaits.
func (p *protocol) advance(id uint32) bool {
	f := p.fragments.Get(uint64(id))
	if f == nil {
		return false
	}
	f.awaited--
	if f.awaited == 0 {
		if f.size > 0 {
			p.space.Give(f.offset, f.size)
		}
		p.fragments.Delete(uint64(id))
	}
	return true
}

func (p *protocol) Poll() (work int, err error) {
	work, err = p.pollLocal()
	if err != nil {
		return work, err
	}
	work += p.pollRemote()
	for _, rank := range p.stalled {
		work += p.serve(rank)
	}
	p.stalled = slices.DeleteFunc(p.stalled, func(rank int) bool {
		ep := &p.endpoints[rank]
		ep.stalled = ep.doneIDs.Len() > 0 || !ep.getting && p.nextShort(rank) != nil
		return !ep.stalled
	})
	return work, nil
}

func (p *protocol) pollLocal() (work int, err error) {
	for ; work < p.localDepth; work++ {
		e := p.localEvent()
		switch {
		case e.status == notDone:
			return work, nil
		case e.status == overrun:
			err = errkey.UGNIQueue.Errorf("the local completion queue has lost events: %s", e.explain())
		case e.isGet:
			err = p.finishGet(e)
		case e.status != success:
			err = errkey.UGNIShort.Errorf("short message %d (see btl_ugni_smsg_max_retries): %s", e.id, e.explain())
		case p.advance(e.id):
			p.reserved--
		default:
			err = errkey.UGNIQueue.Errorf("the local completion queue reports message %d, which was not sent", e.id)
		}
		if err != nil {
			break
		}
	}
	return work, err
}

func (p *protocol) finishGet(e event) error {
	d, err := p.completed(e)
	if err != nil {
		return errkey.UGNILookup.Errorf("the device has reported the end of an RDMA get, and cannot say which: %w", err)
	}
	s := e.status
	d.attempts++
	switch {
	case s == recoverable && d.attempts < p.maxRetries:
		p.reposts++
		p.post(d) // in the slot that it has just left
		return nil
	case s == recoverable:
		return errkey.UGNIRetries.Errorf("an RDMA get of %d bytes from rank %d met a %v %d times (btl_ugni_rdma_max_retries)", len(d.into), d.peer, s, d.attempts)
	case s != success:
		return errkey.UGNIRDMA.Errorf("an RDMA get of %d bytes from rank %d: %s", len(d.into), d.peer, e.explain())
	}
	p.reserved--
	ep := &p.endpoints[d.peer]
	ep.getting = false
	ep.doneIDs.Push(ep.getID)
	p.handler.Receive(d.peer, d.into)
	p.stall(d.peer)
	return nil
}

func (p *protocol) pollRemote() (work int) {
	rescan := false
	for ; work < p.remoteDepth; work++ {
		e := p.remoteEvent()
		if e.status == notDone {
			break
		}
		if e.status == overrun {
			rescan = true
		} else if int(e.id) < len(p.endpoints) {
			p.serve(int(e.id))
		}
	}
	if rescan {
		p.overruns++
		for _, rank := range p.connected {
			p.serve(rank)
		}
	}
	return work
}

func (p *protocol) stall(rank int) {
	if ep := &p.endpoints[rank]; !ep.stalled {
		ep.stalled = true
		p.stalled = append(p.stalled, rank)
	}
}

// serve answers a rank's finished gets, and reads its mailbox.
func (p *protocol) serve(rank int) (work int) {
	ep := &p.endpoints[rank]
	for ep.doneIDs.Len() > 0 && p.sendFragment(rank, fragment{awaited: 1}, tagGetDone, binary.LittleEndian.AppendUint32(p.head[1:1], *ep.doneIDs.Front()), nil) {
		ep.doneIDs.Pop()
		work++
	}
	for ; !ep.getting; work++ {
		message := p.nextShort(rank)
		if message == nil {
			break
		}
		if work >= p.credits || message[0] == tagStartGet && p.reserved == p.localDepth {
			p.stall(rank)
			break
		}
		if !p.receive(rank, message[0], message[1:]) {
			p.handler.Lost(rank, errkey.BadFrame.Errorf("a short message has tag %d and %d bytes", message[0], len(message)))
		}
		p.releaseShort(rank)
	}
	return work
}

func (p *protocol) receive(rank int, tag uint8, rest []byte) (valid bool) {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(rest[4*i:]) }
	switch {
	case tag == tagData:
		p.handler.Receive(rank, rest)
		return true
	case tag == tagGetDone && len(rest) == 4:
		return p.advance(word(0))
	case tag != tagStartGet || len(rest) != 12:
		return false
	}
	ep, offset, size := &p.endpoints[rank], int(word(1)), int(word(2))
	if size > mux.MaxMessage || offset+size > len(p.memory()) {
		return false
	}
	ep.get = descriptor{peer: rank, offset: offset, into: slices.Grow(ep.get.into[:0], size)[:size]}
	ep.getID, ep.getting = word(0), true
	p.reserved++
	p.post(&ep.get)
	return true
}

// Forget has nothing to do: no rank's messages wait behind another's.
func (*protocol) Forget(int) {}

// Flushed is always true: a peer keeps our memory mapped for as long as it reads.
func (*protocol) Flushed() bool { return true }

func (p *protocol) Arm() (bool, error) { return p.arm() }

func (p *protocol) Close() error {
	p.log.Info("closing", "overruns", p.overruns, "reposts", p.reposts, "retransmits", p.retransmitted())
	return p.device.Close()
}
