package relay

import "github.com/gomca/gomca/internal/queue"

// Server is the plugin's half of a relay, for requests of type R. It checks the
// rank's numbers, answers what was posted and repays what was eager. Its methods
// need the engine locked.
type Server[R any] struct {
	format  Format
	channel *Channel
	finish  Finisher[R]
	posted  []*Operation[R] // by number
	spare   queue.Pool[Operation[R]]
	owed    int
}

// Finisher is told of each operation that has completed. It returns the outcome,
// of at most [MaxQueued] bytes, which is sent unless the operation is eager.
type Finisher[R any] func(*Operation[R]) (outcome []byte)

// Operation is a request of the rank's. The framework overwrites Request, and
// makes the operation the listener of its completion.
type Operation[R any] struct {
	Request R
	server  *Server[R]
	number  uint64
	active  bool
	eager   bool
	data    []byte // of an eager operation, whose frame does not last
}

// NewServer returns the server of the rank at the other end of channel.
func NewServer[R any](format Format, channel *Channel, finish Finisher[R]) *Server[R] {
	return &Server[R]{format: format, channel: channel, finish: finish}
}

// Begin returns the operation for a post. It returns nil if the number is in use,
// or more than one past the highest so far.
func (s *Server[R]) Begin(number uint64) *Operation[R] {
	if number == uint64(len(s.posted)) {
		s.posted = append(s.posted, &Operation[R]{server: s, number: number})
	}
	if number >= uint64(len(s.posted)) || s.posted[number].active {
		return nil
	}
	op := s.posted[number]
	op.active = true
	return op
}

// Find returns the operation with that number, or nil if it has completed. It
// returns false for a number that was never posted.
func (s *Server[R]) Find(number uint64) (op *Operation[R], ok bool) {
	if number >= uint64(len(s.posted)) {
		return nil, false
	}
	if !s.posted[number].active {
		return nil, true
	}
	return s.posted[number], true
}

// BeginEager returns the operation for an eager frame, and a copy of the frame's
// data that lasts until it completes.
func (s *Server[R]) BeginEager(data []byte) (op *Operation[R], copied []byte) {
	op = s.spare.Get()
	op.server = s
	op.eager = true
	op.data = append(op.data[:0], data...)
	return op, op.data
}

// Repay frees the credit of an eager frame that needed no operation.
func (s *Server[R]) Repay(dataLength int) {
	s.owed += s.format.cost(dataLength)
	if s.owed >= s.format.InitialCredit/creditBatches {
		s.channel.Send(s.format.Credit, uint64(s.owed), nil)
		s.owed = 0
	}
}

// Eager reports whether the rank already counts the operation as complete.
func (op *Operation[R]) Eager() bool { return op.eager }

// Completed tells the rank the outcome, or frees the operation's credit.
func (op *Operation[R]) Completed() {
	s := op.server
	outcome := s.finish(op)
	if s.channel.engine.Err() != nil {
		return // the rank hears of that instead
	}
	if op.eager {
		s.Repay(len(op.data))
		s.spare.Put(op)
		return
	}
	op.active = false
	s.channel.Send(s.format.Done, op.number, outcome)
}
