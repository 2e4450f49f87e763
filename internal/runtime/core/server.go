package core

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Server answers short messages from inside the engine, so that it works while
// the program computes or sleeps, and no goroutine waits for it. Its requests are
// no operations, so neither a hang report nor the statistics show them.
//
// It is one of the engine's sources only while it has a message to handle.
type Server struct {
	comm    *Comm
	tag     int
	message []byte
	handle  func(s *Server, source int, message []byte)
	receive pml.Request
	closed  bool
}

// Serve has handle called, with the engine locked, for each message of size bytes
// that comes with that tag. It must not block or keep the message.
func (c *Comm) Serve(tag, size int, handle func(s *Server, source int, message []byte)) *Server {
	s := &Server{comm: c, tag: tag, message: make([]byte, size), handle: handle}
	c.engine.Lock()
	defer c.engine.Unlock()
	if c.engine.Err() == nil {
		s.listen()
	}
	return s
}

func (s *Server) listen() {
	from := pml.Envelope{Context: s.comm.context, Peer: AnySource, Tag: int32(s.tag)}
	s.receive = pml.Request{Op: pml.Recv, Envelope: from, Buffer: mca.Buffer{Bytes: s.message}}
	s.receive.Completion.Then = (*serving)(s)
	s.comm.pml.Post(&s.receive)
}

// Reply sends data, which it keeps. It is for the function given to Serve.
func (s *Server) Reply(data []byte, dest, tag int) {
	to := s.comm.address(dest, tag)
	if !s.comm.pml.TrySend(to, data) {
		s.comm.pml.Post(&pml.Request{Op: pml.Send, Envelope: to, Buffer: mca.Buffer{Bytes: data}})
	}
}

// Close ends the service, once nobody will send to it any more. Call it unlocked.
func (s *Server) Close() error {
	engine := s.comm.engine
	engine.Lock()
	defer engine.Unlock()
	s.closed = true
	engine.Remove((*serving)(s))
	if s.receive.Completion.Done() || engine.Err() != nil {
		return nil
	}
	s.receive.Completion.Then = nil
	s.comm.pml.Cancel(&s.receive)
	return failure(engine.Wait(&s.receive.Completion))
}

// serving is a Server as the engine sees it.
type serving Server

func (s *serving) Completed() {
	if !s.closed {
		s.comm.engine.Add(s)
	}
}

func (s *serving) Poll() int {
	s.comm.engine.Remove(s)
	if got := s.receive.Status; got.Matched {
		s.handle((*Server)(s), s.comm.rankOf(got.Peer), s.message)
	}
	(*Server)(s).listen()
	return 1
}

func (s *serving) Arm() bool { return false }
func (s *serving) Disarm()   {}
