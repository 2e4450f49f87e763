//go:build ofi && cgo

package ofi

import (
	"context"
	"errors"
	"fmt"

	"github.com/gomca/gomca/components/internal/ofi"
	"github.com/gomca/gomca/components/internal/tagbtl"
	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// software is ob1's matching over links of one endpoint.
type software struct {
	pml.Module
	engine *progress.Engine
	links  btl.Module
	net    *bml.Net
	peers  []mca.Peer
	life   context.Context
	end    context.CancelFunc
}

var route = bml.Route{Name: "ofi", EagerLimit: tagbtl.EagerLimit}

func matchInSoftware(env pml.Env, e *ofi.Endpoint) (_ pml.Module, err error) {
	s := &software{engine: env.Engine}
	s.links, err = e.NewBTL()
	if err != nil {
		return nil, err
	}
	s.net = bml.New(bml.Config{Engine: env.Engine, Rank: env.Rank, Size: env.Size, Dial: s.dial})
	env.Net = s.net
	s.Module, err = ob1.Component.Open(env)
	if err != nil {
		return nil, errors.Join(err, s.links.Close())
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

func (s *software) String() string { return fmt.Sprint(s.links, ", matching in software") }

func (s *software) Addr() string { return s.links.Addr() }

func (s *software) Start(ctx context.Context, job mca.Job) error {
	s.peers = job.Peers
	if _, err := s.links.Start(ctx, job); err != nil {
		return err
	}
	go func() {
		for {
			peer, _, link, err := s.links.Accept(s.life)
			if !s.attach(peer.Rank, link, err) {
				return
			}
		}
	}()
	return s.Module.Start(ctx, job)
}

func (s *software) dial(rank int) {
	go func() {
		link, err := s.links.Dial(s.life, s.peers[rank], btl.LanePML)
		s.attach(rank, link, err)
	}()
}

// attach takes the outcome of a Dial or an Accept.
func (s *software) attach(rank int, link btl.Link, err error) (ok bool) {
	if err == nil {
		err = s.net.Attach(rank, link, route)
	}
	if err != nil && s.life.Err() == nil {
		s.engine.Lock()
		defer s.engine.Unlock()
		s.engine.Fail(fmt.Errorf("pml/ofi: %w", err))
	}
	return err == nil
}

func (s *software) Close() error {
	s.end()
	return errors.Join(s.Module.Close(), s.net.Close(), s.links.Close())
}
