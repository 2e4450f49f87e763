package pml

import (
	"github.com/gomca/gomca/internal/plugin/relay"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

// server is the plugin's half of the data path. It gives a rank's commands to
// the module.
type server struct {
	env        relay.Env
	module     Module
	operations *relay.Server[Request]
	outcome    [outcomeSize]byte
}

func newServer(env relay.Env, module Module) *server {
	s := &server{env: env, module: module}
	s.operations = relay.NewServer(format, env.Channel, s.finish)
	return s
}

// Receive takes a frame from the rank.
func (s *server) Receive(kind uint8, word uint64, body []byte) error {
	switch kind {
	case kindEager:
		return s.sendEagerly(word, body)
	case kindPost:
		return s.post(word, body)
	case kindCancel:
		return s.cancel(word, body)
	}
	return format.BadFrame(kind, word, body)
}

func (s *server) sendEagerly(word uint64, body []byte) error {
	if len(body) < peerSize {
		return format.BadFrame(kindEager, word, body)
	}
	to := Envelope{Context: uint32(word >> 32), Peer: int32(le.Uint32(body)), Tag: int32(word)}
	if !to.valid(s.env.Size, false) {
		return format.BadFrame(kindEager, word, body)
	}
	data := body[peerSize:]
	if s.module.TrySend(to, data) {
		s.operations.Repay(len(data))
		return nil
	}
	op, copied := s.operations.BeginEager(data)
	op.Request = Request{Completion: progress.Completion{Then: op}, Op: Send, Envelope: to, Buffer: mca.Buffer{Bytes: copied}}
	s.module.Post(&op.Request)
	return nil
}

func (s *server) post(number uint64, body []byte) error {
	c, ok := decodeCommand(body, s.env.Size)
	op := s.operations.Begin(number)
	if !ok || op == nil {
		return format.BadFrame(kindPost, number, body)
	}
	op.Request = Request{Completion: progress.Completion{Then: op}, Op: c.op, Envelope: c.envelope, Message: c.message}
	if c.length > 0 {
		data, err := s.env.Arena.Bytes(c.offset, int(c.length))
		if err != nil {
			return err
		}
		op.Request.Buffer.Bytes = data
	}
	s.module.Post(&op.Request)
	return nil
}

func (s *server) cancel(number uint64, body []byte) error {
	op, ok := s.operations.Find(number)
	if !ok {
		return format.BadFrame(kindCancel, number, body)
	}
	if op != nil { // or else its outcome is on its way
		s.module.Cancel(&op.Request)
	}
	return nil
}

func (s *server) finish(op *relay.Operation[Request]) []byte {
	if err := op.Request.Completion.Err; err != nil {
		s.env.Engine.Fail(err) // an outcome has no room for an error
		return nil
	}
	s.outcome = [outcomeSize]byte{}
	encodeOutcome(&s.outcome, &op.Request)
	return s.outcome[:]
}
