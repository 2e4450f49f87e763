// Package tagbtl makes a btl of a device that matches tags.
package tagbtl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/mca/mux"
)

// The match bits of what is not an MPI message.
const (
	// GreetingBits are free for an endpoint's own Connect.
	GreetingBits = device.ControlBits + 1 + iota
	messageBits
	moveBit = 1 << mux.NameBits
)

// These stay far below the depth of any provider's queues.
const (
	standingReceives = 16
	maxSends         = 128
	maxMoves         = 256
)

// EagerLimit keeps a frame within the 16 KiB that providers send in one piece.
const EagerLimit = 16<<10 - 64

// Endpoint is a device that carries sends and receives. Its other methods are those of
// a [mux.Transport], but Connect is given a function to call, from a Step, for a lost rank.
type Endpoint interface {
	device.Device
	fmt.Stringer
	Addr() string
	Reaches(p mca.Peer) error
	Connect(ctx context.Context, job mca.Job, lost func(rank int, cause error)) error
}

// Options say how a btl uses its endpoint.
type Options struct {
	// InjectLimit is the longest message that is offered to the device's Inject.
	InjectLimit int
	// RetryTimeout is how long the library may refuse an operation. With 0 it must refuse none.
	RetryTimeout time.Duration
	TCP          lifeline.TCP
}

// wire is an endpoint as a [mux.Mover].
type wire struct {
	endpoint    Endpoint
	ranks       int
	injectLimit int
	queue       *device.Queue[task]
	handler     mux.Handler
	// standing holds the receives in the order of their posting, which is that of
	// their messages, though a short message may be complete before a long one.
	standing     queue.FIFO[*op]
	sends, moves int
	joined       []byte
}

type op = device.Op[task]

type task struct {
	move    mux.Move
	left    *int // counts the pieces of a move that has several
	arrived bool
}

// New returns the btl of an endpoint, which it owns from now on.
func New(env mca.Env, e Endpoint, options Options) (btl.Module, error) {
	w := &wire{endpoint: e, ranks: env.Size, injectLimit: options.InjectLimit}
	var err error
	w.queue, err = device.NewQueue[task](e, device.Options{
		AlwaysStage: device.Staging.Get(env.Params), RetryTimeout: options.RetryTimeout, Wake: func() { w.handler.Wake() },
	})
	if err != nil {
		return nil, err
	}
	if err := w.queue.Prime(); err != nil {
		return nil, errors.Join(err, w.queue.Close())
	}
	return mux.New(env, w, mux.Options{TCP: options.TCP})
}

func (w *wire) Addr() string { return w.endpoint.Addr() }

func (w *wire) String() string { return w.endpoint.String() }

func (w *wire) Reaches(p btl.Peer) error { return w.endpoint.Reaches(p) }

func (w *wire) Connect(ctx context.Context, job mca.Job, handler mux.Handler) error {
	w.handler = handler
	if err := w.endpoint.Connect(ctx, job, handler.Lost); err != nil {
		return err
	}
	for range standingReceives {
		o := w.queue.New(device.Recv, device.AnyPeer, messageBits)
		o.Reserve(mux.MaxMessage)
		w.stand(o)
	}
	_, err := w.queue.Step(device.PostOnly)
	return err
}

func (w *wire) stand(o *op) {
	o.Peer, o.User.arrived = device.AnyPeer, false
	o.Submit()
	w.standing.Push(o)
}

func (w *wire) Send(rank int, head, body []byte, flush bool) (bool, error) {
	size := len(head) + len(body)
	if !flush && size <= w.injectLimit {
		w.joined = append(append(w.joined[:0], head...), body...)
		if w.queue.Inject(int32(rank), messageBits, w.joined) {
			return true, nil
		}
	}
	if w.sends == maxSends {
		return false, nil
	}
	w.sends++
	o := w.queue.New(device.Send, int32(rank), messageBits)
	message := o.Reserve(size)
	copy(message[copy(message, head):], body)
	o.Submit()
	_, err := w.queue.Step(device.PostOnly)
	return true, err
}

func (w *wire) Expect(rank int, name uint64, buffer []byte, m mux.Move) (bool, error) {
	if w.moves >= maxMoves {
		return false, nil
	}
	return true, w.move(device.Recv, rank, name, buffer, m)
}

func (w *wire) Supply(rank int, name uint64, buffer []byte, m mux.Move) error {
	return w.move(device.Send, rank, name, buffer, m)
}

// move cuts a buffer into the device's longest messages, which match in order.
func (w *wire) move(kind device.Kind, rank int, name uint64, buffer []byte, m mux.Move) error {
	var left *int
	if len(buffer) > w.queue.MaxMessage() {
		left = new((len(buffer)-1)/w.queue.MaxMessage() + 1)
	}
	for piece := range slices.Chunk(buffer, w.queue.MaxMessage()) {
		w.moves++
		o := w.queue.New(kind, int32(rank), moveBit|name)
		o.User = task{move: m, left: left}
		o.Use(&mca.Buffer{Bytes: piece})
		o.Submit()
	}
	_, err := w.queue.Step(device.PostOnly)
	return err
}

func (w *wire) moved(o *op) {
	if o.Kind == device.Recv {
		o.Deliver(o.Size)
	}
	if left := o.User.left; left != nil {
		*left--
		if *left > 0 {
			return
		}
	}
	o.User.move.Done()
}

func (w *wire) Poll() (int, error) {
	work, err := w.queue.Step(device.PollOnce)
	for o := w.queue.Next(); o != nil; o = w.queue.Next() {
		work++
		if o.Outcome != device.Done && o.Peer == device.AnyPeer {
			// The provider does not say whose message broke off.
			return work, fmt.Errorf("%w, perhaps one that was sending: %w", mca.ErrPeerLost, o.Failure())
		}
		w.ended(o)
	}
	for w.standing.Len() > 0 && (*w.standing.Front()).User.arrived {
		o := w.standing.Pop()
		if uint(o.Peer) >= uint(w.ranks) || o.Size > o.Length {
			return work, errkey.BadFrame.Errorf("a message of %d bytes claims to be from rank %d", o.Size, o.Peer)
		}
		w.handler.Receive(int(o.Peer), o.Data()[:o.Size])
		w.stand(o)
	}
	return work, err
}

func (w *wire) ended(o *op) {
	if o.Outcome != device.Done {
		w.handler.Lost(int(o.Peer), o.Failure())
	}
	switch {
	case o.User.move != mux.Move{}:
		w.moves--
		if o.Outcome == device.Done {
			w.moved(o)
		}
	case o.Kind == device.Send:
		w.sends--
	default:
		o.User.arrived = true
		return
	}
	o.Free()
}

func (w *wire) Forget(rank int) {
	for _, o := range w.queue.WithdrawSends(int32(rank)) {
		if o.User.move == (mux.Move{}) {
			w.sends--
		} else {
			w.moves--
		}
		o.Free()
	}
}

func (w *wire) Flushed() bool { return w.sends == 0 }

func (w *wire) Arm() (bool, error) { return w.queue.Arm(false) }

func (w *wire) Close() error { return w.queue.Close() }
