// Command mca_btl_delay is btl/tcp with a delay, for trying a program on a slow
// network. It is a relayed btl: every frame passes through this process.
//
//	go build
//	mcarun -n 4 --mca mca_base_component_path "$PWD" --mca btl delay --mca btl_delay_latency 20ms PROGRAM
package main

import (
	"slices"
	"time"

	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

var latency = params.Duration("latency", time.Millisecond, "Time added to each frame's journey.",
	params.Range(0, time.Minute), params.Level(1))

func main() {
	btl.Serve(btl.Component{
		Name: "delay", Priority: 0, Relays: true, Open: open,
		Params: append([]params.Decl{latency}, tcp.Component.Params...), // btl_delay_if_include overrides btl_tcp_if_include, and so on
	})
}

func open(env btl.Env) (btl.Module, error) {
	m, err := tcp.Component.Open(env)
	if err != nil {
		return nil, err
	}
	return btl.Intercept(m, func(_ btl.Peer, inner btl.Port) btl.Port {
		return &port{Port: inner, latency: latency.Get(env.Params)}
	}), nil
}

// maxHeld bounds the bytes that a port holds. Past it the sender is held up.
const maxHeld = 8 << 20

// port holds each frame that arrives until its time has come.
type port struct {
	btl.Port
	latency time.Duration
	held    []heldFrame
	size    int
	ended   error // of the inner port; reported after the last frame
	alarm   *time.Timer
}

type heldFrame struct {
	btl.Frame
	due time.Time
}

func (p *port) Poll(deliver func(btl.Frame) bool) (n int, err error) {
	if p.ended == nil {
		_, p.ended = p.Port.Poll(p.hold)
	}
	for ; len(p.held) > 0; n++ {
		f := p.held[0]
		if time.Now().Before(f.due) || !deliver(f.Frame) {
			return n, nil
		}
		p.held, p.size = p.held[1:], p.size-btl.HeaderSize-len(f.Body)
	}
	return n, p.ended
}

func (p *port) hold(f btl.Frame) bool {
	if p.size >= maxHeld {
		return false
	}
	f.Body = slices.Clone(f.Body) // it is ours only during the call
	p.held, p.size = append(p.held, heldFrame{f, time.Now().Add(p.latency)}), p.size+btl.HeaderSize+len(f.Body)
	return true
}

func (p *port) Arm(wake func()) (idle bool) {
	if p.alarm != nil {
		p.alarm.Stop()
	}
	if len(p.held) == 0 {
		return p.ended == nil && p.Port.Arm(wake)
	}
	p.alarm = time.AfterFunc(time.Until(p.held[0].due), wake)
	// The inner port's frames are no reason to stay awake while none can be taken.
	return p.ended != nil || p.Port.Arm(wake) || p.size >= maxHeld
}
