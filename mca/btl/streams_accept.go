package btl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

// A caller has handshakeTime to prove itself, but only crowdedTime once
// maxCallers others have come after it. A rank that is dropped dials again.
const (
	handshakeTime = 10 * time.Second
	crowdedTime   = 250 * time.Millisecond
	maxCallers    = 128
)

// caller is a connection that has been accepted.
type caller struct {
	conn     net.Conn
	since    time.Time
	examined chan struct{}
}

func (m *streamModule) serve(ln net.Listener) {
	var recent []caller
	for {
		if len(recent) == maxCallers {
			recent[0].hurry()
			recent = recent[1:]
		}
		conn, err := ln.Accept()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) {
				m.announce(arrival{err: fmt.Errorf("accept a connection (see ulimit -n): %w", err)})
			}
			return
		}
		c := caller{conn, time.Now(), make(chan struct{})}
		_ = conn.SetReadDeadline(c.since.Add(handshakeTime)) // fails only once closed
		recent = append(recent, c)
		m.serving.Go(func() { m.admit(c) })
	}
}

// hurry returns when the caller has proved itself or been dropped.
func (c caller) hurry() {
	_ = c.conn.SetReadDeadline(c.since.Add(crowdedTime)) // fails only once closed
	<-c.examined
}

func (m *streamModule) admit(c caller) {
	defer c.conn.Close()
	defer context.AfterFunc(m.life, func() { c.conn.Close() })()
	peer, lane, err := m.examine(c.conn)
	close(c.examined)
	if err == nil {
		err = welcome(c.conn)
	}
	if err != nil {
		if m.env.Log != nil {
			m.env.Log.Debug("dropped a connection", "from", c.conn.RemoteAddr(), "reason", err)
		}
		return
	}
	link, err := linkOf(c.conn)
	m.announce(arrival{peer, lane, link, err})
}

func (m *streamModule) announce(a arrival) {
	select {
	case m.arrivals <- a:
	case <-m.life.Done():
		a.link.Close()
	}
}
