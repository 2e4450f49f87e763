package btlrules

import (
	"time"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
)

// lane sends numbered frames, and checks each one that arrives.
type lane struct {
	node     *node
	id       btl.Lane
	net      *bml.Net
	sent     []int          // by rank
	due      []int          // by rank, the lowest number that has not arrived
	early    map[place]bool // frames that have arrived before that
	anyOrder bool
}

type place struct{ rank, number int }

func newLane(n *node, id btl.Lane) *lane {
	l := &lane{node: n, id: id, sent: make([]int, n.Size), due: make([]int, n.Size), early: map[place]bool{}}
	l.net = bml.New(bml.Config{Engine: n.Engine, Arena: &n.Arena, Rank: n.ID, Size: n.Size, Dial: func(rank int) { go n.dial(id, rank) }})
	l.net.Serve(l)
	return l
}

// A frame's word holds its number, lane and size. The mask has every bit of the
// header used.
const wordMask = 0xa5c3_96f0_5a3c_690f

func (l *lane) next(to, size int) (kind uint8, word uint64, body []byte) {
	number := l.sent[to]
	word = uint64(size)<<33 | uint64(l.id)<<32 | uint64(number)
	return kindOf(number), word ^ wordMask, conform.Pattern(size, l.node.ID, to, number)
}

func kindOf(number int) uint8 { return uint8(number % (bml.MaxKind + 1)) }

// Receive checks a frame.
func (l *lane) Receive(from *bml.Endpoint, kind uint8, word uint64, body []byte) error {
	n, rank := l.node, from.Rank()
	plain := word ^ wordMask
	number, id, size := int(uint32(plain)), btl.Lane(plain>>32&1), int(plain>>33)
	switch {
	case kind != kindOf(number) || size > btl.MaxBody:
		n.Failf("a frame from rank %d has a header that was never sent: %x", rank, btl.NewHeader(kind, word))
	case id != l.id:
		n.Failf("a frame that rank %d sent on lane %d arrived on lane %d", rank, id, l.id)
	case number < l.due[rank] || l.early[place{rank, number}]:
		n.Failf("frame %d from rank %d arrived twice", number, rank)
	case number != l.due[rank] && !l.anyOrder:
		n.Failf("frame %d from rank %d arrived when frame %d was due", number, rank, l.due[rank])
	}
	n.Compare(body, conform.Pattern(size, rank, n.ID, number), "frame %d from rank %d", number, rank)
	for l.early[place{rank, number}] = true; l.early[place{rank, l.due[rank]}]; l.due[rank]++ {
		delete(l.early, place{rank, l.due[rank]})
	}
	return nil
}

// send returns the frame's body once the link has taken it.
func (l *lane) send(to, size int) []byte {
	kind, word, body := l.next(to, size)
	l.node.Step("waiting for the link to rank %d to take frame %d, of %d bytes", to, l.sent[to], size)
	l.sent[to]++
	var taken progress.Completion
	l.node.Locked(func() { l.net.Endpoint(to).Send(kind, word, &mca.Buffer{Bytes: body}, &taken) })
	l.node.Await(taken.Done)
	return body
}

// trySend needs the engine locked.
func (l *lane) trySend(to, size int) bool {
	taken := l.net.Endpoint(to).TrySend(l.next(to, size))
	if taken {
		l.sent[to]++
	}
	return taken
}

// fill sends until the link stays full. It needs the engine locked.
func (l *lane) fill(to int) {
	const size, limit = 8000, 64 << 20
	n := l.node
	for lastTaken := time.Now(); time.Since(lastTaken) < conform.Pause; {
		n.Step("filling the link to rank %d", to)
		if l.trySend(to, size) {
			lastTaken = time.Now()
		} else {
			time.Sleep(time.Millisecond)
			if to != n.ID {
				n.Engine.Turn()
				n.Must(n.Engine.Err())
			}
		}
		if l.sent[to]*size > limit {
			n.Failf("the link took %d MiB although rank %d was reading nothing", limit>>20, to)
		}
	}
}

// await waits until that many frames have come from a rank.
func (l *lane) await(rank, count int) {
	for due := 0; ; {
		l.node.Locked(func() { due = l.due[rank] })
		if due >= count {
			return
		}
		l.node.Step("waiting for frame %d of the %d that rank %d sent", due, count, rank)
		l.node.Await(func() bool { return l.due[rank] > due })
	}
}

// settle waits until every frame that any rank has sent has arrived.
func (l *lane) settle() {
	for rank, sent := range conform.Gather(l.node.Rank, l.sent) {
		l.await(rank, sent[l.node.ID])
	}
	l.node.Barrier()
}

// exchange has every rank send frames of these sizes to its partner.
func (l *lane) exchange(sizes ...int) {
	for _, size := range sizes {
		l.send(l.node.partner, size)
	}
	l.settle()
}
