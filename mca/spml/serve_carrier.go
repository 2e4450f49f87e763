package spml

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
)

// carrierServer carries out a rank's commands.
type carrierServer struct {
	wire.UnimplementedCarrierServer
	component Component
	started   atomic.Bool // the fields below are set
	env       relay.Env
	segment   []byte
	carrier   Carrier

	// These need the engine's lock.
	contexts queue.Slab[*servedContext]
	stalled  []*servedContext
	spare    queue.Pool[served]
	owed     int
}

// servedContext makes up for the rank's counting eager requests as complete: a
// fence or a quiet waits for those before it, and what follows a fence for that.
type servedContext struct {
	Context
	held    queue.FIFO[*served]
	eager   int // posted, and not complete
	fencing bool
}

// served is a request of the rank's.
type served struct {
	Request
	server  *carrierServer
	context *servedContext
	number  uint64
	eager   bool
	copied  []byte
}

func (s *carrierServer) open(env relay.Env) (relay.Module, relay.Handler, error) {
	m, opened, err := s.component.openWith(Env{Env: env.Env, Engine: env.Engine}, env.Segment)
	s.env, s.segment = env, opened.Segment.Bytes
	return servedModule{m, s}, s, err
}

// servedModule is the module as the relay starts it.
type servedModule struct {
	Module
	server *carrierServer
}

func (m servedModule) Start(ctx context.Context, job mca.Job) error {
	access, err := m.server.component.Start(ctx, m.Module, m.server.env.Rank, job)
	m.server.carrier = access.Carrier
	m.server.started.Store(err == nil)
	return err
}

func (m servedModule) String() string {
	if described, ok := m.Module.(fmt.Stringer); ok {
		return described.String()
	}
	return ""
}

func (s *carrierServer) OpenContext(context.Context, *wire.Empty) (*wire.Context, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	c, err := s.carrier.NewContext()
	if err != nil {
		return nil, err
	}
	s.env.Engine.Lock()
	defer s.env.Engine.Unlock()
	number, slot := s.contexts.Add()
	*slot = &servedContext{Context: c}
	return &wire.Context{Number: uint32(number)}, nil
}

func (s *carrierServer) CloseContext(_ context.Context, c *wire.Context) (*wire.Empty, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	s.env.Engine.Lock()
	closing := s.context(c.Number)
	if closing != nil {
		s.contexts.Delete(uint64(c.Number))
	}
	s.env.Engine.Unlock()
	if closing == nil {
		return nil, errkey.BadFrame.Errorf("%w: there is no context %d", mca.ErrProtocol, c.Number)
	}
	return &wire.Empty{}, closing.Close()
}

func (s *carrierServer) context(number uint32) *servedContext {
	if slot := s.contexts.Get(uint64(number)); slot != nil {
		return *slot
	}
	return nil
}

// Receive takes a frame from the rank.
func (s *carrierServer) Receive(kind uint8, word uint64, body []byte) (err error) {
	if kind > kindEager || len(body) < commandSize {
		return badFrame(kind, word, body)
	}
	c, ok := decodeCommand((*[commandSize]byte)(body), s.env.Size, len(s.segment))
	r, inline := s.spare.Get(), body[commandSize:]
	r.server, r.context, r.number, r.eager = s, s.context(c.context), word, kind == kindEager
	r.Request = Request{Completion: progress.Completion{Then: r}, Op: c.op, Rank: int(c.rank), Offset: int(c.offset), Atomic: c.atomic}
	switch {
	case !ok || r.context == nil || r.eager && !c.mayBeEager():
		err = badFrame(kind, word, body)
	case r.eager && c.dataLen == uint64(len(inline)):
		r.copied = append(r.copied[:0], inline...)
		r.Data = r.copied
	case c.dataLen == 0:
	case c.place == inSegment && Within(c.dataOffset, c.dataLen, len(s.segment)):
		r.Data = s.segment[c.dataOffset:][:c.dataLen]
	case c.place == inArena:
		r.Data, err = s.env.Arena.Bytes(c.dataOffset, int(c.dataLen))
	default:
		err = badFrame(kind, word, body)
	}
	if err == nil {
		s.admit(r)
	}
	return err
}

func (s *carrierServer) admit(r *served) {
	c := r.context
	if c.held.Len() == 0 && c.try(r) {
		return
	}
	if c.held.Push(r); c.held.Len() > 1 {
		return
	}
	if s.stalled = append(s.stalled, c); len(s.stalled) == 1 {
		s.env.Engine.Add((*stalls)(s))
	}
}

// try posts r, unless it has to wait.
func (c *servedContext) try(r *served) bool {
	if c.fencing || r.Op >= Fence && c.eager > 0 {
		return false
	}
	if c.fencing = r.Op == Fence; r.eager {
		c.eager++
	}
	c.Post(&r.Request)
	return true
}

// Completed tells the rank, or frees the request's credit.
func (r *served) Completed() {
	s := r.server
	if r.Op == Fence {
		r.context.fencing = false
	}
	if !r.eager {
		s.env.Channel.Send(kindDone, r.number, nil)
	} else if r.context.eager, s.owed = r.context.eager-1, s.owed+1; s.owed == eagerCredit/8 {
		s.env.Channel.Send(kindCredit, uint64(s.owed), nil)
		s.owed = 0
	}
	s.spare.Put(r)
}

// stalls is the server as a source of work, while contexts hold requests.
type stalls carrierServer

func (s *stalls) Poll() (posted int) {
	s.stalled = slices.DeleteFunc(s.stalled, func(c *servedContext) bool {
		for ; c.held.Len() > 0 && c.try(*c.held.Front()); posted++ {
			c.held.Pop()
		}
		return c.held.Len() == 0
	})
	if len(s.stalled) == 0 {
		s.env.Engine.Remove(s)
	}
	return posted
}

// Arm has nothing to do: a stall ends with a completion, which a poll follows.
func (*stalls) Arm() bool { return true }

func (*stalls) Disarm() {}
