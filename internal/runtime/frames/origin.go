package frames

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
)

// context remembers whom it has written to since it last asked for confirmation.
type context struct {
	*Carrier
	unconfirmed   []int
	isUnconfirmed []bool
	confirmations int            // asked for, and yet to come
	quiets        []*rma.Request // that wait for those
	writes        int            // since the last quiet
	lone          bool           // the last quiet that followed any writes followed just one
	lost          error          // why a confirmation that the quiets wait for will not come
}

// question is a request that awaits an answer.
type question struct {
	id      uint64
	asked   *bml.Endpoint
	request *rma.Request
}

func (*context) Close() error { return nil }

func (x *context) Post(r *rma.Request) {
	if err := x.engine.PeerErr(r.Rank); err != nil && r.Op != rma.Fence && r.Op != rma.Quiet {
		x.engine.Abandon(&r.Completion, err)
		return
	}
	switch r.Op {
	case Invoke:
		x.invoke(x.net.Endpoint(r.Rank), r)
	case rma.Put:
		x.put(x.net.Endpoint(r.Rank), r)
	case rma.Get:
		ep := x.net.Endpoint(r.Rank)
		ep.SendControl(kindGet, placeOf(r), x.numbers(x.ask(ep, r), uint64(len(r.Data))))
	case rma.Update:
		x.update(x.net.Endpoint(r.Rank), r)
	case rma.Fence:
		x.engine.Complete(&r.Completion) // what has completed is in a link, which keeps order
	case rma.Quiet:
		x.quiet(r)
	}
}

func (x *context) ask(ep *bml.Endpoint, r *rma.Request) uint64 {
	id, q := x.awaited.Add()
	*q = question{id, ep, r}
	return id
}

// write notes a write, and returns what to add to its kind. A program that quiets
// each one has it confirmed at once, which spares the flush its system call.
func (x *context) write(rank int) uint8 {
	x.writes++
	if x.writes == 1 && x.lone {
		return x.expectConfirmation(rank)
	}
	x.wroteTo(rank)
	return 0
}

func (x *context) expectConfirmation(rank int) uint8 {
	x.confirming[rank].Push(x)
	x.confirmations++
	return confirm
}

func (x *context) wroteTo(rank int) {
	if !x.isUnconfirmed[rank] {
		x.isUnconfirmed[rank] = true
		x.unconfirmed = append(x.unconfirmed, rank)
	}
}

func (x *context) put(ep *bml.Endpoint, r *rma.Request) {
	data := mca.Buffer{Bytes: r.Data}
	if len(r.Data) <= btl.MaxBody {
		ep.Send(kindPut|x.write(r.Rank), placeOf(r), &data, &r.Completion)
		return
	}
	p := x.large.Get()
	*p = largePut{context: x, request: r, sent: progress.Completion{Then: p}}
	ep.Push(int(placeOf(r)), r.Data, &p.sent)
}

// largePut goes straight into its target's memory. A flush covers it only once
// all of it is in the link.
type largePut struct {
	context *context
	request *rma.Request
	sent    progress.Completion
}

func (p *largePut) Completed() {
	x, r := p.context, p.request
	x.wroteTo(r.Rank)
	r.Completion.Err = p.sent.Err
	x.large.Put(p)
	x.engine.Complete(&r.Completion)
}

func (x *context) update(ep *bml.Endpoint, r *rma.Request) {
	body := x.encodeAtomic(r.Atomic)
	if len(r.Data) > 0 {
		ep.SendControl(kindFetch, placeOf(r), binary.LittleEndian.AppendUint64(body, x.ask(ep, r)))
		return
	}
	// Waiting for room is what bounds a flood of updates.
	x.sendCopy(ep, kindApply|x.write(r.Rank), placeOf(r), body, &r.Completion)
}

// sendCopy is a Send whose body is free for reuse on return.
func (c *Carrier) sendCopy(ep *bml.Endpoint, kind uint8, word uint64, body []byte, done *progress.Completion) {
	if ep.TrySend(kind, word, body) {
		c.engine.Complete(done)
		return
	}
	ep.Send(kind, word, &mca.Buffer{Bytes: bytes.Clone(body)}, done)
}

func (x *context) invoke(ep *bml.Endpoint, r *rma.Request) {
	if len(r.Result) == 0 {
		ep.Send(kindInvoke|x.write(r.Rank), placeOf(r), &mca.Buffer{Bytes: r.Data}, &r.Completion)
		return
	}
	x.query = binary.LittleEndian.AppendUint64(x.query[:0], x.ask(ep, r))
	x.query = append(x.query, r.Data...)
	x.sendCopy(ep, kindQuery, placeOf(r), x.query, &x.unheeded)
}

func (x *context) quiet(r *rma.Request) {
	for _, rank := range x.unconfirmed {
		x.isUnconfirmed[rank] = false
		if err := x.engine.PeerErr(rank); err != nil {
			x.lost = err
			continue
		}
		x.net.Endpoint(rank).SendControl(kindFlush|x.expectConfirmation(rank), 0, nil)
	}
	if x.writes > 0 {
		x.lone, x.writes = x.writes == 1, 0
	}
	x.unconfirmed, x.quiets = x.unconfirmed[:0], append(x.quiets, r)
	x.endQuiets()
}

func (x *context) endQuiets() {
	if x.confirmations > 0 || len(x.quiets) == 0 {
		return
	}
	for _, r := range x.quiets {
		r.Completion.Err = x.lost
		x.engine.Complete(&r.Completion)
	}
	x.quiets = x.quiets[:0]
	x.lost = nil
}

// failPeer ends all that waits for a rank that has died.
func (c *Carrier) failPeer(rank int, cause error) {
	if rank >= len(c.confirming) {
		return
	}
	c.net.FailPeer(rank, cause)
	for c.confirming[rank].Len() > 0 {
		(*c.confirming[rank].Front()).lost = cause
		c.takeConfirmation(rank)
	}
	for _, q := range slices.Collect(c.awaited.All) {
		if r := q.request; r.Rank == rank {
			c.awaited.Delete(q.id)
			c.engine.Abandon(&r.Completion, cause)
		}
	}
}

// takeConfirmation returns false if none was asked for.
func (c *Carrier) takeConfirmation(rank int) bool {
	if c.confirming[rank].Len() == 0 {
		return false
	}
	x := c.confirming[rank].Pop()
	x.confirmations--
	x.endQuiets()
	return true
}

// takeAnswer returns false for an answer that fits no question.
func (c *Carrier) takeAnswer(from *bml.Endpoint, kind uint8, id uint64, body []byte) bool {
	q := c.awaited.Get(id)
	if q == nil || q.asked != from {
		return false
	}
	r := q.request
	into := r.Data
	if r.Op == Invoke {
		into = r.Result
	}
	switch {
	case kind == kindAnswer && len(body) == len(into):
		copy(into, body)
		c.engine.Complete(&r.Completion)
	case kind == kindAnswerLarge && len(body) == 8:
		from.Fetch(number(body, 0), len(into), &mca.Buffer{Bytes: into}, &r.Completion)
	default:
		return false
	}
	c.awaited.Delete(id)
	return true
}
