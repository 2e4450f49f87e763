// Package ob1 is the pml that runs over btls.
//
// A small message is sent at once, eagerly, and held by its receiver until a
// receive matches. A large one, or any one whose sender has run out of credit
// with that receiver, is only announced, and fetched after the match.
package ob1

import (
	"context"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

var unexpectedLimit = params.Size("unexpected_limit", 64<<20,
	"Memory that a rank may spend on messages that arrive before their receives. Each sender has an equal share, of 256 KiB at least, and past it waits for the receive.",
	params.Range(0, 1<<40), params.Level(5))

var singleCopy = params.Enum("single_copy", string(bml.SingleCopyAuto),
	[]string{string(bml.SingleCopyAuto), string(bml.SingleCopyAlways), string(bml.SingleCopyNever)},
	"When the kernel copies a long message between two ranks of a host, if the host allows that. With auto, it does while that is measured to be faster.",
	params.Level(5))

// Component is pml/ob1.
var Component = pml.Component{
	Name: "ob1", Priority: 20, UsesBTL: true,
	Params: []params.Decl{unexpectedLimit, singleCopy},
	Open:   open,
}

// The kinds of frame. Unless noted, the word holds the context and the tag.
const (
	// kindEager holds the message.
	kindEager = iota
	// kindOffer announces a message: its body is an offer, the length, and perhaps a source.
	kindOffer
	// kindReceipt comes before a kindEagerSync. Its word is an empty offer, which
	// the receiver fetches when it has matched that message.
	kindReceipt
	kindEagerSync
	// kindCredit gives back the credit in its word.
	kindCredit
)

const (
	// messageCost is the credit that an eager message takes beyond its length.
	messageCost = 192
	// creditBatch is how much credit a receiver gathers before giving it back.
	creditBatch = 128 << 10
	minCredit   = 2 * creditBatch
)

type module struct {
	engine      *progress.Engine
	net         *bml.Net
	peers       []peer
	anyFailed   bool
	posted      posted
	unexpected  unexpected
	probes      []*pml.Request
	claimed     queue.Slab[*message]
	unheeded    progress.Completion // for operations whose end nobody awaits
	creditShare int                 // what each peer starts with
	rank        int
	cancelling  map[int32][]*pml.Request // by peer, the sends whose kindCancel has no answer yet
	takeNotice  func(from int32, body []byte)
	settled     int64 // the credit that has come back, and the bytes that have needed none
}

type peer struct {
	endpoint *bml.Endpoint // nil until the first send
	credit   int           // what we may still send eagerly
	owed     int           // what it has sent eagerly, and we have since passed on
	receipt  uint64
	err      error // why it has failed
}

func open(env pml.Env) (pml.Module, error) {
	m := &module{engine: env.Engine, net: env.Net, rank: env.Rank, peers: make([]peer, env.Size)}
	values := env.Params.Inherit("pml_ob1")
	env.Net.SetSingleCopy(bml.SingleCopy(singleCopy.Get(values)))
	m.creditShare = max(unexpectedLimit.Get(values)/env.Size, minCredit)
	for i := range m.peers {
		m.peers[i].credit = m.creditShare
	}
	m.declareStats(env.Stats)
	env.Net.Serve(m)
	return m, nil
}

func (*module) Addr() string { return "" }

func (*module) Start(context.Context, mca.Job) error { return nil }

func (*module) Close() error { return nil }

func (m *module) Post(r *pml.Request) {
	switch {
	case m.anyFailed && m.refuse(r):
	case r.Op == pml.Recv || r.Op == pml.Claim:
		if msg := m.unexpected.find(r.Envelope); msg != nil {
			m.unexpected.remove(msg)
			m.matchHeld(r, msg)
		} else {
			m.posted.add(r)
		}
	case r.Op.Sends():
		m.send(r)
	case r.Op == pml.RecvClaimed:
		m.receiveClaimed(r)
	default:
		m.probe(r)
	}
}

func (m *module) Cancel(r *pml.Request) {
	if r.Op.Sends() {
		m.cancelSend(r)
	} else if m.withdraw(r) {
		r.Status.Cancelled = true
		m.engine.Complete(&r.Completion)
	}
}

// withdraw takes a request out of its queue, and reports whether it was still there.
func (m *module) withdraw(r *pml.Request) bool {
	return (r.Op == pml.Recv || r.Op == pml.Claim) && m.posted.remove(r) || r.Op == pml.Probe && m.dropProbe(r)
}
