package frames

import (
	"encoding/binary"
	"errors"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// TunnelContext carries the messages of the tunnel. Nothing else may use it.
const TunnelContext = 11

// tunnelSends is how many messages may be on their way to one peer.
const tunnelSends = 4

// Tunnel makes links of the pml's messages, for the peers that no btl can dial: those
// on a ring, those of another job, and all of them under a pml that has its own device.
// A frame is one message, whose tag is the kind and which begins with the word.
//
// Its methods need the engine locked.
type Tunnel struct {
	engine  *progress.Engine
	pml     pml.Module
	net     *bml.Net
	ports   map[int32]*tunnelPort
	receive pml.Request // one at a time, which keeps the frames in order
}

// NewTunnel returns a tunnel that gives its links to net.
func NewTunnel(engine *progress.Engine, module pml.Module, net *bml.Net) *Tunnel {
	return &Tunnel{engine: engine, pml: module, net: net, ports: map[int32]*tunnelPort{}}
}

// Listen begins to receive. A receive that stays posted slows the matching of others,
// so a rank listens only once some peer has a need to dial it.
func (t *Tunnel) Listen() {
	if t.receive.Buffer.Bytes == nil {
		t.post(make([]byte, 8+btl.MaxBody))
	}
}

func (t *Tunnel) post(buffer []byte) {
	t.receive = pml.Request{
		Completion: progress.Completion{Then: t}, Op: pml.Recv, Buffer: mca.Buffer{Bytes: buffer},
		Envelope: pml.Envelope{Context: TunnelContext, Peer: pml.AnySource, Tag: pml.AnyTag},
	}
	t.pml.Post(&t.receive)
}

// Completed sees to it that the sender of a message has a port, which will take it.
func (t *Tunnel) Completed() { t.Dial(int(t.receive.Status.Peer)) }

// Dial has a link to the peer attached soon.
func (t *Tunnel) Dial(peer int) {
	if t.ports[int32(peer)] != nil {
		return
	}
	port := &tunnelPort{Tunnel: t, peer: int32(peer)}
	for i := range port.sends {
		port.sends[i].Completion = progress.Finished()
	}
	t.ports[port.peer] = port
	go func() {
		// It fails only if the engine has, and then every wait has ended.
		_ = t.net.Attach(peer, btl.Link{Port: port}, bml.Route{Name: "pml"})
	}()
}

// tunnelPort is the tunnel's link to one peer.
type tunnelPort struct {
	*Tunnel
	peer  int32
	sends [tunnelSends]pml.Request
	next  int // the oldest of those
}

func (p *tunnelPort) Send(frames []btl.Frame) (int, error) {
	for n, f := range frames {
		send := &p.sends[p.next]
		if !send.Completion.Done() {
			return n, nil
		}
		kind, word := f.Header.Split()
		to := pml.Envelope{Context: TunnelContext, Peer: p.peer, Tag: int32(kind)}
		message := binary.LittleEndian.AppendUint64(send.Buffer.Bytes[:0], word)
		send.Buffer.Bytes = append(message, f.Body...)
		if p.pml.TrySend(to, send.Buffer.Bytes) {
			continue
		}
		*send = pml.Request{Op: pml.Send, Envelope: to, Buffer: send.Buffer}
		p.pml.Post(send)
		p.next = (p.next + 1) % tunnelSends
	}
	return len(frames), nil
}

func (p *tunnelPort) hasFrame() bool {
	return p.receive.Completion.Done() && p.receive.Status.Peer == p.peer
}

func (p *tunnelPort) Poll(deliver func(btl.Frame) bool) (n int, err error) {
	for ; p.hasFrame(); n++ {
		buffer, status := p.receive.Buffer.Bytes, &p.receive.Status
		if p.receive.Completion.Err != nil { // its sender has died, as the net hears too
			p.post(buffer)
			continue
		}
		if status.Size < 8 || status.Size > len(buffer) {
			return n, errors.Join(mca.ErrProtocol, errors.New("a message is no frame"))
		}
		header := btl.NewHeader(uint8(status.Tag), binary.LittleEndian.Uint64(buffer))
		if !deliver(btl.Frame{Header: header, Body: buffer[8:status.Size]}) {
			break
		}
		p.post(buffer)
	}
	return n, nil
}

// Arm leaves the waking to the pml.
func (p *tunnelPort) Arm(func()) bool { return !p.hasFrame() }

func (*tunnelPort) Close() error { return nil }
