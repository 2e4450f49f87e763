package conform_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/btl/btltest"
	"github.com/gomca/gomca/params"
)

// withModule is btl/tcp, changed by wrap.
func withModule(name string, wrap func(btl.Env, btl.Module) btl.Module) btl.Component {
	return btl.Component{Name: name, Relays: true, Open: func(env btl.Env) (btl.Module, error) {
		env.Params = params.Of("if_include", "lo").Scope("")
		m, err := tcp.Component.Open(env)
		if err != nil {
			return nil, err
		}
		return wrap(env, m), nil
	}}
}

func withPorts(name string, wrap func(btl.Port) btl.Port) btl.Component {
	return withModule(name, func(_ btl.Env, m btl.Module) btl.Module {
		return btl.Intercept(m, func(_ btl.Peer, p btl.Port) btl.Port { return wrap(p) })
	})
}

// withSend passes each frame through edit, and queues what that returns, which
// is sent by Poll. Up to limit frames may wait.
func withSend(name string, limit int, edit func(number int, f btl.Frame, queue []btl.Frame) []btl.Frame) btl.Component {
	return withPorts(name, func(p btl.Port) btl.Port { return &editingPort{Port: p, edit: edit, limit: limit} })
}

type editingPort struct {
	btl.Port
	edit          func(int, btl.Frame, []btl.Frame) []btl.Frame
	queue         []btl.Frame
	number, limit int
}

func (p *editingPort) Send(frames []btl.Frame) (int, error) {
	if len(p.queue) >= p.limit {
		return 0, nil
	}
	p.queue = p.edit(p.number, frames[0], p.queue)
	p.number++
	return 1, nil
}

func (p *editingPort) Poll(deliver func(btl.Frame) bool) (int, error) {
	sent, _ := p.Port.Send(p.queue)
	p.queue = p.queue[sent:]
	return p.Port.Poll(deliver)
}

func (p *editingPort) Arm(func()) bool { return false }

func kept(f btl.Frame) btl.Frame { return btl.Frame{Header: f.Header, Body: slices.Clone(f.Body)} }

type sleepyPort struct{ btl.Port }

func (p sleepyPort) Arm(func()) bool { return p.Port.Arm(func() {}) }

// carelessPort takes a death for a close.
type carelessPort struct{ btl.Port }

func (p carelessPort) Poll(deliver func(btl.Frame) bool) (int, error) {
	n, err := p.Port.Poll(deliver)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

type oneLane struct{ btl.Module }

func (m oneLane) Dial(ctx context.Context, p btl.Peer, _ btl.Lane) (btl.Link, error) {
	return m.Module.Dial(ctx, p, btl.LanePML)
}

type oneWay struct {
	btl.Module
	rank int
}

func (m oneWay) Reaches(p btl.Peer) error {
	if p.Rank < m.rank {
		return btl.ErrUnreachable
	}
	return nil
}

// trusting lets in any rank that runs the same component.
type trusting struct{ btl.Module }

func (m trusting) Start(ctx context.Context, job mca.Job) (*btl.Ring, error) {
	job.Secret = []byte("known to all")
	return m.Module.Start(ctx, job)
}

var btlFaults = []fault{
	{caughtBy: "delivery", evidence: "waiting for frame 700 of the 2000",
		component: withSend("drops", 64, func(number int, f btl.Frame, queue []btl.Frame) []btl.Frame {
			if number == 700 {
				return queue
			}
			return append(queue, kept(f))
		})},
	{caughtBy: "order", evidence: "was due",
		component: withSend("reorders", 64, func(_ int, f btl.Frame, queue []btl.Frame) []btl.Frame {
			return slices.Insert(queue, 0, kept(f))
		})},
	{caughtBy: "integrity", evidence: "byte 4096 of the 4097 of frame",
		component: withSend("corrupts", 64, func(_ int, f btl.Frame, queue []btl.Frame) []btl.Frame {
			f = kept(f)
			if len(f.Body) > 4096 {
				f.Body[4096]++
			}
			return append(queue, f)
		})},
	{caughtBy: "delivery", broken: "no blocking", evidence: "Port.Send has not returned",
		component: withSend("hangs", 64, func(int, btl.Frame, []btl.Frame) []btl.Frame { select {} })},
	{caughtBy: "delivery", alone: true, evidence: "panic: out of order",
		component: withSend("panics", 64, func(int, btl.Frame, []btl.Frame) []btl.Frame { panic("out of order") })},
	{caughtBy: "buffer reuse", alone: true, evidence: "is 0x00",
		component: withSend("borrows", 64, func(_ int, f btl.Frame, queue []btl.Frame) []btl.Frame { return append(queue, f) })},
	{caughtBy: "back-pressure", alone: true, evidence: "was reading nothing",
		component: withSend("hoards", 1<<30, func(number int, f btl.Frame, queue []btl.Frame) []btl.Frame {
			return append(queue[:min(len(queue), 100)], kept(f))
		})},
	{caughtBy: "wake-up", alone: true, evidence: "slept on",
		component: withPorts("oversleeps", func(p btl.Port) btl.Port { return sleepyPort{p} })},
	{caughtBy: "peer death", alone: true, evidence: "rank 1 was killed",
		component: withPorts("careless", func(p btl.Port) btl.Port { return carelessPort{p} })},
	{caughtBy: "lanes", alone: true, evidence: "arrived on lane",
		component: withModule("onelane", func(_ btl.Env, m btl.Module) btl.Module { return oneLane{m} })},
	{caughtBy: "secret", alone: true, evidence: "started with another secret",
		component: withModule("trusting", func(_ btl.Env, m btl.Module) btl.Module { return trusting{m} })},
	{caughtBy: "life cycle", evidence: "it would see no frame",
		component: btl.Component{Name: "bypassed", Relays: true, Open: sm.Component.Open}},
	{caughtBy: "life cycle", evidence: "Reaches accepts rank 1, where it refuses",
		component: withModule("oneway", func(env btl.Env, m btl.Module) btl.Module { return oneWay{m, env.Rank} })},
}

func TestUnavailableComponentIsSkipped(t *testing.T) {
	t.Run("kit", func(t *testing.T) {
		btltest.Run(t, btl.Component{Name: "absent", Open: func(btl.Env) (btl.Module, error) {
			return nil, mca.Unavailable(errors.New("no device"))
		}})
		t.Error("the test went on")
	})
}
