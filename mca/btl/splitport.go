package btl

import (
	"errors"
	"time"
)

// splitPort carries bodies of up to maxWrappedBody over a port that takes MaxBody.
// A frame with a full body is always followed by one with the rest, which may be
// empty, so the split needs no bit of the header.
type splitPort struct {
	Port
	scratch [1]Frame

	rest    []byte // of the last frame that Send took
	sending bool   // the inner port has yet to take rest

	joined  Frame // the first part of a frame that is arriving
	joining bool
	deliver func(Frame) bool // of the Poll under way
	taken   int
	join    func(Frame) bool // receive, bound once so that Poll allocates nothing
}

func newSplitPort(inner Port) *splitPort {
	p := &splitPort{Port: inner}
	p.join = p.receive
	return p
}

func (p *splitPort) Send(frames []Frame) (n int, err error) {
	for n < len(frames) {
		if err := p.sendRest(); err != nil || p.sending {
			return n, err
		}
		whole := n
		for whole < len(frames) && len(frames[whole].Body) < MaxBody {
			whole++
		}
		if whole > n {
			taken, err := p.Port.Send(frames[n:whole])
			n += taken
			if err != nil || n < whole {
				return n, err
			}
			continue
		}
		f := frames[n]
		taken, err := p.sendOne(Frame{f.Header, f.Body[:MaxBody]})
		if !taken {
			return n, err
		}
		p.rest = append(p.rest[:0], f.Body[MaxBody:]...)
		p.sending = true
		n++
	}
	return n, p.sendRest()
}

func (p *splitPort) sendOne(f Frame) (taken bool, err error) {
	p.scratch[0] = f
	n, err := p.Port.Send(p.scratch[:])
	p.scratch[0] = Frame{}
	return n == 1, err
}

func (p *splitPort) sendRest() error {
	if !p.sending {
		return nil
	}
	taken, err := p.sendOne(Frame{Body: p.rest})
	p.sending = !taken && err == nil
	return err
}

func (p *splitPort) Poll(deliver func(Frame) bool) (int, error) {
	p.deliver = deliver
	p.taken = 0
	_, err := p.Port.Poll(p.join)
	if err == nil {
		err = p.sendRest()
	}
	return p.taken, err
}

func (p *splitPort) receive(f Frame) bool {
	switch {
	case p.joining:
		p.joined.Body = append(p.joined.Body[:MaxBody], f.Body...)
		f = p.joined
	case len(f.Body) == MaxBody:
		p.joined = Frame{f.Header, append(p.joined.Body[:0], f.Body...)}
		p.joining = true
		return true
	}
	if !p.deliver(f) {
		return false
	}
	p.joining = false
	p.taken++
	return true
}

func (p *splitPort) Close() error {
	var err error
	deadline := time.Now().Add(portLinger)
	for p.sending && err == nil && time.Now().Before(deadline) {
		_, err = p.Poll(func(Frame) bool { return true })
		time.Sleep(time.Millisecond)
	}
	if p.sending && err == nil {
		return errors.Join(errors.New("the peer has not taken the end of the last frame"), p.Port.Close())
	}
	return p.Port.Close()
}
