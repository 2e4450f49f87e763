// Command mca_spml_late finds the fences and quiets that an OpenSHMEM program
// lacks. Within a host, puts arrive at once and in order, which hides such faults
// until the program meets a real network. This spml, for one host, delivers each
// put and atomic late and in random order, as far as the standard allows.
//
//	mcarun -n 2 --mca spml late PROGRAM
package main

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
	"github.com/gomca/gomca/mca/handout"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

func main() {
	spml.Serve(spml.Component{Name: "late", Version: "0.1.0", Relays: true, Needs: mca.Needs{ByName: true}, Open: open})
}

const (
	maxDelay = 500 * time.Microsecond
	maxHeld  = 16
)

type module struct {
	*handout.Desk
	env      spml.Env
	segments [][]byte
	held     []write
	due      time.Time // when the next write is let go
}

// write is a request that has completed, and has yet to take effect.
type write struct {
	spml.Request
	from *stream
}

func open(env spml.Env) (spml.Module, error) {
	desk, err := handout.Open(env.Rank)
	return &module{Desk: desk, env: env}, err
}

func (m *module) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	if slices.ContainsFunc(job.Peers, func(p mca.Peer) bool { return !p.SameHost }) {
		return spml.Access{}, errors.New("it needs all PEs on one host")
	}
	files, err := m.Exchange(ctx, job, m.env.Segment.File)
	if err != nil {
		return spml.Access{}, err
	}
	defer fdpass.Close(files...)
	m.segments = slices.Repeat([][]byte{m.env.Segment.Bytes}, len(files))
	for rank, file := range files {
		if file == nil {
			continue
		}
		m.segments[rank], err = shm.Map(file, 0, len(m.env.Segment.Bytes))
		if err != nil {
			return spml.Access{}, err
		}
	}
	m.env.Engine.Lock()
	defer m.env.Engine.Unlock()
	m.env.Engine.Add(m)
	return spml.Access{Carrier: m}, nil
}

// Poll lets a write go now and then, so that each arrives in the end.
func (m *module) Poll() int {
	if len(m.held) == 0 || time.Now().Before(m.due) {
		return 0
	}
	m.deliver(rand.IntN(len(m.held)))
	m.due = time.Now().Add(rand.N(maxDelay))
	return 1
}

func (m *module) deliver(i int) {
	m.held[i].Perform(m.segments[m.held[i].Rank])
	m.held = slices.Delete(m.held, i, i+1)
}

func (m *module) Arm() bool { return len(m.held) == 0 }

func (*module) Disarm() {}

type stream struct{ *module }

func (m *module) NewContext() (spml.Context, error) { return &stream{m}, nil }

func (s *stream) Post(r *spml.Request) {
	switch {
	case r.Op == spml.Fence || r.Op == spml.Quiet:
		for i := len(s.held) - 1; i >= 0; i-- {
			if s.held[i].from == s {
				s.deliver(i)
			}
		}
		shm.Fence()
	case r.Op == spml.Get || r.Op == spml.Update && len(r.Data) > 0:
		r.Perform(s.segments[r.Rank])
	default:
		if len(s.held) == 0 {
			s.due = time.Now().Add(rand.N(maxDelay))
		}
		s.held = append(s.held, write{*r, s})
		s.held[len(s.held)-1].Data = bytes.Clone(r.Data)
		if len(s.held) > maxHeld {
			s.deliver(rand.IntN(len(s.held)))
		}
	}
	s.env.Engine.Complete(&r.Completion)
}

func (*stream) Close() error { return nil }
