// Package library stands for a vendor's: it carries tagged messages between the
// ranks of one host, reliably and in order.
package library

import (
	"crypto/rand"
	"encoding/gob"
	"errors"
	"net"
	"sync"

	"github.com/gomca/gomca/mca"
)

// Message is what arrives.
type Message struct {
	From int
	Bits uint64
	Data []byte
}

// Port is a rank's end. One goroutine at a time may call it.
type Port struct {
	rank     int
	listener net.Listener
	addrs    map[int]string
	conns    []net.Conn
	encoders map[int]*gob.Encoder

	mu      sync.Mutex
	arrived []Message
}

// Open returns the port of a rank.
func Open(rank int) (*Port, error) {
	listener, err := net.Listen("unix", "@outside-"+rand.Text())
	return &Port{rank: rank, listener: listener, addrs: map[int]string{}, encoders: map[int]*gob.Encoder{}}, err
}

func (p *Port) Addr() string { return p.listener.Addr().String() }

func (*Port) String() string { return "the outside library" }

// Start begins to receive, and calls wake after each message.
func (p *Port) Start(job mca.Job, wake func()) {
	for _, peer := range job.Peers {
		p.addrs[peer.Rank] = peer.Addr
	}
	go func() {
		for {
			conn, err := p.listener.Accept()
			if err != nil {
				return
			}
			go p.read(conn, wake)
		}
	}()
}

func (p *Port) read(conn net.Conn, wake func()) {
	defer conn.Close()
	decoder := gob.NewDecoder(conn)
	for {
		var m Message
		if decoder.Decode(&m) != nil {
			return
		}
		p.mu.Lock()
		p.arrived = append(p.arrived, m)
		p.mu.Unlock()
		wake()
	}
}

// Send returns once data is with the kernel.
func (p *Port) Send(rank int, bits uint64, data []byte) error {
	if p.encoders[rank] == nil {
		conn, err := net.Dial("unix", p.addrs[rank])
		if err != nil {
			return err
		}
		p.conns = append(p.conns, conn)
		p.encoders[rank] = gob.NewEncoder(conn)
	}
	return p.encoders[rank].Encode(Message{p.rank, bits, data})
}

// Take returns what has arrived since the last call.
func (p *Port) Take() []Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	arrived := p.arrived
	p.arrived = nil
	return arrived
}

// Idle reports that there is nothing to Take.
func (p *Port) Idle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.arrived) == 0
}

func (p *Port) Close() error {
	err := p.listener.Close()
	for _, conn := range p.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}
