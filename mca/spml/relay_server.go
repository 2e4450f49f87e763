package spml

import (
	"slices"

	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca/progress"
)

// server is the plugin's half of the data path. It gives a rank's commands to
// the carrier's contexts, and needs the engine locked.
type server struct {
	env        relay.Env
	segment    []byte
	operations *relay.Server[served]
	contexts   queue.Slab[*servedContext]
	stalled    []*servedContext // those that hold operations
}

// served is a request of the rank's, with its context.
type served struct {
	Request
	context *servedContext
}

type operation = relay.Operation[served]

// servedContext makes up for the rank's counting eager requests as complete: a
// fence or a quiet waits for those before it, and what follows a fence for that.
type servedContext struct {
	Context
	held    queue.FIFO[*operation]
	eager   int // posted, and not complete
	fencing bool
}

func newServer(env relay.Env, segment []byte) *server {
	s := &server{env: env, segment: segment}
	s.operations = relay.NewServer(format, env.Channel, finish)
	return s
}

// context returns nil if none has that number.
func (s *server) context(number uint32) *servedContext {
	if slot := s.contexts.Get(uint64(number)); slot != nil {
		return *slot
	}
	return nil
}

// Receive takes a frame from the rank.
func (s *server) Receive(kind uint8, word uint64, body []byte) error {
	if len(body) < commandSize {
		return format.BadFrame(kind, word, body)
	}
	c, ok := decodeCommand((*[commandSize]byte)(body), s.env.Size, len(s.segment))
	context := s.context(c.context)
	if !ok || context == nil {
		return format.BadFrame(kind, word, body)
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
	case c.place == inSegment && Within(c.dataOffset, c.dataLen, len(s.segment)):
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
		return format.BadFrame(kind, word, body)
	}

	op.Request.context = context
	op.Request.Request = Request{
		Completion: progress.Completion{Then: op}, Op: c.op, Rank: int(c.rank), Offset: int(c.offset), Data: data, Atomic: c.atomic,
	}
	s.admit(context, op)
	return nil
}

// admit posts an operation, or holds it until its turn.
func (s *server) admit(c *servedContext, op *operation) {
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
	if c.fencing || r.Op >= Fence && c.eager > 0 {
		return false
	}
	c.fencing = r.Op == Fence
	if op.Eager() {
		c.eager++
	}
	c.Post(r)
	return true
}

func finish(op *operation) (outcome []byte) {
	c := op.Request.context
	if op.Request.Op == Fence {
		c.fencing = false
	}
	if op.Eager() {
		c.eager--
	}
	return nil
}

// Poll posts the held operations whose turn has come. The server is a source of
// work only while it holds any.
func (s *server) Poll() (posted int) {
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
func (*server) Arm() bool { return true }

func (*server) Disarm() {}
