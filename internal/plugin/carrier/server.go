package carrier

import (
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/rma"
)

// Server is the plugin's half of the data path. It gives a rank's commands to
// the carrier's contexts, and serves the calls that open and close those. It needs
// the engine locked, except for those calls and Start.
type Server struct {
	wire.UnimplementedCarrierServer
	started    atomic.Bool // the fields below are set
	carrier    rma.Carrier
	format     relay.Format
	sizeOf     func(region int) int
	env        relay.Env
	segment    []byte
	operations *relay.Server[served]
	contexts   queue.Slab[*servedContext]
	stalled    []*servedContext // those that hold operations
}

// served is a request of the rank's, with its context.
type served struct {
	rma.Request
	context *servedContext
}

type operation = relay.Operation[served]

// servedContext makes up for the rank's counting eager requests as complete: a
// fence or a quiet waits for those before it, and what follows a fence for that.
type servedContext struct {
	rma.Context
	held    queue.FIFO[*operation]
	eager   int // posted, and not complete
	fencing bool
}

// Open readies a zero Server. SizeOf is called with the engine locked, and gives 0 for
// a number that no region has.
func (s *Server) Open(framework string, env relay.Env, segment []byte, sizeOf func(region int) int) {
	s.env, s.segment, s.sizeOf, s.format = env, segment, sizeOf, formatOf(framework)
	s.operations = relay.NewServer(s.format, env.Channel, finish)
}

// Start lets the rank open contexts of the carrier.
func (s *Server) Start(carrier rma.Carrier) {
	s.carrier = carrier
	s.started.Store(true)
}

// context returns nil if none has that number.
func (s *Server) context(number uint32) *servedContext {
	if slot := s.contexts.Get(uint64(number)); slot != nil {
		return *slot
	}
	return nil
}

// Receive takes a frame from the rank.
func (s *Server) Receive(kind uint8, word uint64, body []byte) error {
	if len(body) < commandSize {
		return s.format.BadFrame(kind, word, body)
	}
	c, ok := decodeCommand((*[commandSize]byte)(body), s.env.Size, s.sizeOf)
	context := s.context(c.context)
	if !ok || context == nil {
		return s.format.BadFrame(kind, word, body)
	}

	var op *operation
	var data []byte
	inline := body[commandSize:]
	switch {
	case kind == kindEager && c.mayBeEager() && c.dataLen == uint64(len(inline)):
		op, data = s.operations.BeginEager(inline)
	case kind != kindPost:
	case c.dataLen == 0:
		op = s.operations.Begin(word)
	case c.place == inSegment && rma.Within(c.dataOffset, c.dataLen, len(s.segment)):
		op = s.operations.Begin(word)
		data = s.segment[c.dataOffset:][:c.dataLen]
	case c.place == inArena:
		var err error
		data, err = s.env.Arena.Bytes(c.dataOffset, int(c.dataLen))
		if err != nil {
			return err
		}
		op = s.operations.Begin(word)
	}
	if op == nil {
		return s.format.BadFrame(kind, word, body)
	}

	op.Request.context = context
	op.Request.Request = rma.Request{
		Completion: progress.Completion{Then: op}, Op: c.op, Rank: int(c.rank), Region: int(c.region), Offset: int(c.offset), Data: data, Atomic: c.atomic,
	}
	s.admit(context, op)
	return nil
}

// admit posts an operation, or holds it until its turn.
func (s *Server) admit(c *servedContext, op *operation) {
	if c.held.Len() == 0 && c.try(op) {
		return
	}
	c.held.Push(op)
	if c.held.Len() > 1 {
		return
	}
	s.stalled = append(s.stalled, c)
	if len(s.stalled) == 1 {
		s.env.Engine.Add(s)
	}
}

// try posts an operation, unless it has to wait.
func (c *servedContext) try(op *operation) bool {
	r := &op.Request.Request
	if c.fencing || r.Op >= rma.Fence && c.eager > 0 {
		return false
	}
	c.fencing = r.Op == rma.Fence
	if op.Eager() {
		c.eager++
	}
	c.Post(r)
	return true
}

func finish(op *operation) (outcome []byte) {
	c := op.Request.context
	if op.Request.Op == rma.Fence {
		c.fencing = false
	}
	if op.Eager() {
		c.eager--
	}
	return nil
}

// Poll posts the held operations whose turn has come. The server is a source of
// work only while it holds any.
func (s *Server) Poll() (posted int) {
	s.stalled = slices.DeleteFunc(s.stalled, func(c *servedContext) bool {
		for c.held.Len() > 0 && c.try(*c.held.Front()) {
			c.held.Pop()
			posted++
		}
		return c.held.Len() == 0
	})
	if len(s.stalled) == 0 {
		s.env.Engine.Remove(s)
	}
	return posted
}

// Arm has nothing to do: a stall ends with a completion, which a poll follows.
func (*Server) Arm() bool { return true }

func (*Server) Disarm() {}
