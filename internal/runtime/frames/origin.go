package frames

import (
	"bytes"
	"encoding/binary"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/spml"
)

// context remembers whom it has written to since it last asked for confirmation.
type context struct {
	*Carrier
	unconfirmed   []int
	isUnconfirmed []bool
	confirmations int             // asked for, and yet to come
	quiets        []*spml.Request // that wait for those
	writes        int             // since the last quiet
	lone          bool            // the last quiet that followed any writes followed just one
}

// question is a request that awaits an answer.
type question struct {
	asked   *bml.Endpoint
	request *spml.Request
}

func (*context) Close() error { return nil }

func (x *context) Post(r *spml.Request) {
	switch r.Op {
	case spml.Put:
		x.put(x.net.Endpoint(r.Rank), r)
	case spml.Get:
		ep := x.net.Endpoint(r.Rank)
		ep.SendControl(kindGet, uint64(r.Offset), x.numbers(x.ask(ep, r), uint64(len(r.Data))))
	case spml.Update:
		x.update(x.net.Endpoint(r.Rank), r)
	case spml.Fence:
		x.engine.Complete(&r.Completion) // what has completed is in a link, which keeps order
	case spml.Quiet:
		x.quiet(r)
	}
}

func (x *context) ask(ep *bml.Endpoint, r *spml.Request) uint64 {
	id, q := x.awaited.Add()
	*q = question{ep, r}
	return id
}

// write notes a write, and returns what to add to its kind. A program that quiets
// each one has it confirmed at once, which spares the flush its system call.
func (x *context) write(rank int) uint8 {
	if x.writes++; x.writes == 1 && x.lone {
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

func (x *context) put(ep *bml.Endpoint, r *spml.Request) {
	data := mca.Buffer{Bytes: r.Data}
	if len(r.Data) <= btl.MaxBody {
		ep.Send(kindPut|x.write(r.Rank), uint64(r.Offset), &data, &r.Completion)
		return
	}
	p := x.large.Get()
	*p = largePut{context: x, request: r, sent: progress.Completion{Then: p}}
	ep.Push(r.Offset, r.Data, &p.sent)
}

// largePut goes straight into its target's segment. A flush covers it only once
// all of it is in the link.
type largePut struct {
	context *context
	request *spml.Request
	sent    progress.Completion
}

func (p *largePut) Completed() {
	x, r := p.context, p.request
	x.wroteTo(r.Rank)
	x.large.Put(p)
	x.engine.Complete(&r.Completion)
}

func (x *context) update(ep *bml.Endpoint, r *spml.Request) {
	body := x.encodeAtomic(r.Atomic)
	if len(r.Data) > 0 {
		ep.SendControl(kindFetch, uint64(r.Offset), binary.LittleEndian.AppendUint64(body, x.ask(ep, r)))
		return
	}
	kind := kindApply | x.write(r.Rank)
	if ep.TrySend(kind, uint64(r.Offset), body) {
		x.engine.Complete(&r.Completion)
		return
	}
	// Waiting for room is what bounds a flood of updates.
	ep.Send(kind, uint64(r.Offset), &mca.Buffer{Bytes: bytes.Clone(body)}, &r.Completion)
}

func (x *context) quiet(r *spml.Request) {
	for _, rank := range x.unconfirmed {
		x.net.Endpoint(rank).SendControl(kindFlush|x.expectConfirmation(rank), 0, nil)
		x.isUnconfirmed[rank] = false
	}
	if x.writes > 0 {
		x.lone, x.writes = x.writes == 1, 0
	}
	x.unconfirmed, x.quiets = x.unconfirmed[:0], append(x.quiets, r)
	x.endQuiets()
}

func (x *context) endQuiets() {
	if x.confirmations > 0 {
		return
	}
	for _, r := range x.quiets {
		x.engine.Complete(&r.Completion)
	}
	x.quiets = x.quiets[:0]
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
	switch r := q.request; {
	case kind == kindAnswer && len(body) == len(r.Data):
		copy(r.Data, body)
		c.engine.Complete(&r.Completion)
	case kind == kindAnswerLarge && len(body) == 8:
		from.Fetch(number(body, 0), len(r.Data), &mca.Buffer{Bytes: r.Data}, &r.Completion)
	default:
		return false
	}
	c.awaited.Delete(id)
	return true
}
