package pml

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

// Serve runs a component as a plugin, and does not return. It is the whole of
// the main function of an executable named mca_pml_NAME.
func Serve(c Component) {
	d := wire.Describe(c.Info())
	d.UsesBtl = c.UsesBTL
	relay.Serve(d, func(env relay.Env) (relay.Module, relay.Handler, error) {
		m, err := c.Open(Env{Env: env.Env, Engine: env.Engine, Net: env.Net})
		return m, &server{env: env, module: m}, err
	})
}

// server carries out a rank's commands.
type server struct {
	env    relay.Env
	module Module
	posted []*served // by the rank's numbers, which it takes lowest first
	eager  queue.Pool[eagerSend]
	owed   int
}

// served is a request of the rank's.
type served struct {
	Request
	server *server
	number uint64
	active bool
}

// eagerSend holds a message that the module could not send at once.
type eagerSend struct {
	Request
	server *server
}

// Receive takes a frame from the rank.
func (s *server) Receive(kind uint8, word uint64, body []byte) error {
	switch {
	case kind == kindEager && len(body) >= peerSize:
		to := Envelope{Context: uint32(word >> 32), Peer: int32(le.Uint32(body)), Tag: int32(word)}
		if to.valid(s.env.Size, false) {
			s.sendEagerly(to, body[peerSize:])
			return nil
		}
	case kind == kindPost && word <= uint64(len(s.posted)):
		if word == uint64(len(s.posted)) {
			s.posted = append(s.posted, &served{server: s, number: word})
		}
		if c, ok := decodeCommand(body, s.env.Size); ok && !s.posted[word].active {
			return s.post(s.posted[word], &c)
		}
	case kind == kindCancel && word < uint64(len(s.posted)):
		if r := s.posted[word]; r.active { // or else its outcome is on its way
			s.module.Cancel(&r.Request)
		}
		return nil
	}
	return badFrame(kind, word, body)
}

func (s *server) post(r *served, c *command) (err error) {
	r.Request = Request{Completion: progress.Completion{Then: r}, Op: c.op, Envelope: c.envelope, Message: c.message}
	if c.length > 0 {
		if r.Buffer.Bytes, err = s.env.Arena.Bytes(c.offset, int(c.length)); err != nil {
			return err
		}
	}
	r.active = true
	s.module.Post(&r.Request)
	return nil
}

// Completed tells the rank the outcome.
func (r *served) Completed() {
	var body [outcomeSize]byte
	encodeOutcome(&body, &r.Request)
	r.active = false
	r.server.env.Channel.Send(kindDone, r.number, body[:])
}

func (s *server) sendEagerly(to Envelope, data []byte) {
	if s.module.TrySend(to, data) {
		s.repay(len(data))
		return
	}
	e := s.eager.Get()
	e.server = s
	e.Request = Request{Completion: progress.Completion{Then: e}, Op: Send, Envelope: to, Buffer: mca.Buffer{Bytes: append(e.Buffer.Bytes[:0], data...)}}
	s.module.Post(&e.Request)
}

// Completed frees the send's credit.
func (e *eagerSend) Completed() {
	e.server.repay(len(e.Buffer.Bytes))
	e.server.eager.Put(e)
}

func (s *server) repay(length int) {
	if s.owed += length + eagerCost; s.owed >= eagerCredit/8 {
		s.env.Channel.Send(kindCredit, uint64(s.owed), nil)
		s.owed = 0
	}
}
