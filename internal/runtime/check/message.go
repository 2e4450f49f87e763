package check

import (
	"bytes"
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/signature"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// header goes before the data of each message. Its texts end at the first zero.
type header struct {
	hash  signature.Hash
	types [104]byte
	site  [144]byte
}

// headerSize is how much longer a checked message is.
const headerSize = 256

var _ = [1]int{}[len(header{}.types)+len(header{}.site)+8-headerSize]

// DataSize is that of the program's data in a message of that size, if the message is a checked one.
func DataSize(size int) int {
	if size < headerSize {
		return size
	}
	return size - headerSize
}

func text(field []byte) string {
	words, _, _ := bytes.Cut(field, []byte{0})
	return string(words)
}

// message is the request that the pml works on, in place of the program's. It is also
// the layout of its own buffer: the header, and then the program's data.
type message struct {
	pml.Request
	checker  *Checker
	original *pml.Request
	data     mca.Buffer
	header   header
	types    *signature.Signature
	site     *observe.Site
	peers    []int32  // of its communicator
	request  *request // nil for a probe, and for the copy of a buffered send
	serial   uint64
	stored   bool // the pml has begun to store a receive's message
}

// Post is the pml's Post for an operation on one of the program's communicators, which has those
// peers. Handle is nil if the program has no request for it.
func (c *Checker) Post(r *pml.Request, handle Handle, peers []int32) {
	c.events++
	m := &message{checker: c, original: r, data: r.Buffer, site: observe.Here(), peers: peers, serial: c.events}
	m.Op, m.Envelope, m.Message = r.Op, r.Envelope, r.Message
	m.Completion.Then = m
	declared := observe.Current().Declared()
	switch {
	case r.Op.Sends():
		m.Op, m.Buffer.Layout = pml.SendSync, m
		m.types = signatureOf(declared.Send)
		m.header.hash = m.types.Hash(m.data.Size())
		copy(m.header.types[:], m.types.String())
		copy(m.header.site[:], m.site.String())
	case r.Op.Receives():
		m.Buffer.Layout = m
		m.types = signatureOf(declared.Recv)
	}
	if r.Op == pml.RecvClaimed {
		delete(c.claimed, r.Message)
	}
	if handle != nil && m.Buffer.Layout != nil {
		m.request = c.track(r, handle, !declared.Nonblocking)
		c.use(m.request, m.data, r.Op.Receives())
		if declared.Nonblocking {
			m.request.guard(m.data, m.guardedAtFirst())
		}
	}
	c.messages[r] = m
	if c.rank.Engine.Err() == nil {
		c.rank.PML.Post(&m.Request)
	}
}

func signatureOf(source signature.Source) *signature.Signature {
	if source == nil {
		return nil
	}
	return source.Signature()
}

// maxGuardedRoom bounds the work for a receive, whose buffer may be far longer than its message.
const maxGuardedRoom = 64 << 10

func (m *message) guardedAtFirst() int {
	if m.Op.Receives() {
		return min(m.data.Size(), maxGuardedRoom)
	}
	return m.data.Size()
}

func (m *message) Size() int { return headerSize + m.data.Size() }

func (m *message) Pack(dst, _ []byte, offset int) {
	if offset < headerSize {
		n := copy(dst, elem.BytesOf(&m.header)[offset:])
		dst, offset = dst[n:], offset+n
	}
	if len(dst) > 0 {
		m.data.Read(dst, offset-headerSize)
	}
}

func (m *message) Unpack(_, src []byte, offset int) {
	if !m.stored {
		m.stored = true
		m.request.dropGuards()
	}
	if offset < headerSize {
		n := copy(elem.BytesOf(&m.header)[offset:], src)
		src, offset = src[n:], offset+n
	}
	if len(src) > 0 {
		m.data.Write(src, offset-headerSize)
	}
}

// Completed checks the message, and then completes the program's request.
func (m *message) Completed() {
	c, r := m.checker, m.original
	c.events++
	delete(c.messages, r)
	if m.Status.Matched {
		m.Status.Size = DataSize(m.Status.Size)
	}
	r.Status, r.Message = m.Status, m.Message
	switch {
	case m.Completion.Err != nil:
		r.Completion.Err = m.Completion.Err
	case m.Op.Sends() && !m.Status.Cancelled:
		c.sent[m.Envelope.Peer] += hashEnvelope(m.Envelope)
	case m.Status.Matched:
		m.matched()
	}
	if m.request != nil {
		m.settleRequest()
	}
	c.rank.Engine.Complete(&r.Completion)
}

// source is the envelope of the message that a receive or a probe has matched.
func (m *message) source() pml.Envelope {
	return pml.Envelope{Context: m.Envelope.Context, Peer: m.Status.Peer, Tag: m.Status.Tag}
}

func (m *message) matched() {
	c := m.checker
	claims := m.Op == pml.Claim || m.Op == pml.TryClaim
	if claims || m.Op == pml.Recv {
		c.taken[m.Status.Peer] += hashEnvelope(m.source())
	}
	if claims {
		c.claimed[m.Message] = m
	}
	// A message that is too long has an error of its own, and its header may be lost.
	if size := m.Status.Size; m.Op.Receives() && size <= m.data.Size() && !m.types.Hash(size).Matches(m.header.hash) {
		c.Fail(TypesDiffer,
			fmt.Sprintf("rank %d, %s: sends %d bytes of %s", m.Status.Peer, text(m.header.site[:]), size, text(m.header.types[:])),
			fmt.Sprintf("%s: receives them as %v, from %s", c.Here(m.site), m.types, c.envelopeWords(m.source())))
	}
}

// settleRequest ends a blocking call's use of its buffer. That of any other lasts until the program learns of the end.
func (m *message) settleRequest() {
	c, r := m.checker, m.request
	if r.blocking || !r.handle.Pending() {
		c.forget(r)
		return
	}
	c.verify(r, nil)
	if m.stored {
		r.guard(m.data, min(m.Status.Size, m.data.Size()))
	}
}

// hashEnvelope leaves out the peer, which differs between the two ends.
func hashEnvelope(e pml.Envelope) uint64 {
	x := (uint64(e.Context)<<32 | uint64(uint32(e.Tag))) + 1
	for range 2 {
		x *= 0x9e3779b97f4a7c15
		x ^= x >> 32
	}
	return x
}

// PML returns the pml that the rank must use from now on.
func (c *Checker) PML() pml.Module { return checkedPML{c.rank.PML, c} }

// checkedPML keeps the program's messages from any short way past Post.
type checkedPML struct {
	pml.Module
	checker *Checker
}

func (p checkedPML) TrySend(to pml.Envelope, data []byte) bool {
	return to.Purpose() != pml.PointToPoint && p.Module.TrySend(to, data)
}

func (p checkedPML) Cancel(r *pml.Request) {
	if m := p.checker.messages[r]; m != nil {
		r = &m.Request
	}
	p.Module.Cancel(r)
}
