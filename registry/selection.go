package registry

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// selection is one rank's way from a catalog to a stack.
type selection struct {
	Config
	catalog  *Catalog
	verdicts map[*Component]Verdict
	card     *wire.Card
	cards    cards

	pml        opened[pml.Module]
	net        *bml.Net
	waiting    []*Component // btls not yet opened
	transports []*transport
	routes     []*transport // by rank
	lanes      sync.Map     // the linkUser of each btl.Lane
	spmlNet    *bml.Net
	closeSPML  func() error // once; nil unless an spml was opened

	life    context.Context // ends when the stack closes
	end     context.CancelFunc
	started chan struct{}
	closers []func() error
}

func (s *selection) relays() (n int) {
	for _, v := range s.verdicts {
		if v.Won && v.Component.DataPath == PathRelay {
			n++
		}
	}
	return n
}

func newSelection(config Config) *selection {
	s := &selection{Config: config, verdicts: map[*Component]Verdict{}, started: make(chan struct{})}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// choose opens components, compares notes with the other ranks, and routes.
func (s *selection) choose() (err error) {
	defer s.catalog.host.coolDown()
	s.catalog.warmUp(s.catalog.of(pmlFramework), func(c *Component) bool {
		if c.active.(pml.Component).UsesBTL {
			s.catalog.warmUp(s.catalog.of(btlFramework), s.coversHost)
		}
		return true
	})
	if s.card, err = newCard(s.Rank); err != nil {
		return err
	}
	if err := s.choosePML(); err != nil {
		return err
	}
	if s.lane(btl.LanePML) != nil {
		return s.chooseTransports()
	}
	for _, c := range s.catalog.of(btlFramework) {
		s.passOver(c, "nothing that was selected uses a btl")
	}
	if s.cards, err = s.exchange(s.card); err != nil {
		return err
	}
	return s.cards.agree(pmlFramework)
}

func (s *selection) chooseTransports() (err error) {
	s.waiting = s.catalog.of(btlFramework)
	for all := false; ; all = true {
		if err := s.openTransports(all); err != nil {
			return err
		}
		if s.cards, err = s.exchange(s.card); err != nil {
			return err
		}
		if err := s.cards.agree(pmlFramework); err != nil {
			return err
		}
		if all || !s.cards.needRest() {
			return s.route()
		}
	}
}

func (s *selection) choosePML() (err error) {
	s.pml, err = openBest(s, pmlFramework, func(impl mca.Component, env mca.Env) (pml.Module, error) {
		c := impl.(pml.Component)
		if s.net = nil; c.UsesBTL {
			s.net = s.newNet(btl.LanePML)
		}
		return c.Open(pml.Env{Env: env, Engine: s.Engine, Net: s.net})
	})
	if err != nil {
		return err
	}
	if f, ok := s.pml.module.(forwarder); ok && s.net != nil {
		f.dialWith(s.dialer(btl.LanePML))
		s.net = nil
		s.setLane(btl.LanePML, f)
	} else if s.net != nil {
		s.setLane(btl.LanePML, s.net)
	}
	s.card.Offers = append(s.card.Offers, s.pml.offer())
	return nil
}

func (s *selection) start(ctx context.Context) error {
	return s.whileHealthy(ctx, func(ctx context.Context) error {
		if err := s.startTransports(ctx); err != nil {
			return err
		}
		close(s.started)
		if err := s.pml.module.Start(ctx, mca.Job{Peers: s.cards.peers(s.Rank, s.pml.Component), Secret: s.cards[0].Secret}); err != nil {
			return errkey.ComponentStart.Errorf("rank %d cannot start %s: %w", s.Rank, s.pml, err)
		}
		return nil
	})
}

// whileHealthy runs a step of start-up, and ends it if the engine fails.
func (s *selection) whileHealthy(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.Engine.Failed():
			cancel()
		case <-ctx.Done():
		}
	}()
	err := step(ctx)
	s.Engine.Lock()
	defer s.Engine.Unlock()
	if cause := s.Engine.Err(); cause != nil {
		return cause
	}
	return err
}

// closeLater has m closed with the stack, unless the returned function is
// called first.
func (s *selection) closeLater(m module) func() error {
	closeOnce := sync.OnceValue(m.Close)
	s.closers = append(s.closers, closeOnce)
	return closeOnce
}

// close closes the users of links before the links, and those before the btls.
func (s *selection) close() (err error) {
	s.end()
	if s.pml.Component != nil {
		err = s.pml.module.Close()
		s.pml.Component = nil
	}
	if s.closeSPML != nil {
		err = errors.Join(err, s.closeSPML())
	}
	for _, net := range []*bml.Net{s.net, s.spmlNet} {
		if net != nil {
			err = errors.Join(err, net.Close())
		}
	}
	for _, closeModule := range slices.Backward(s.closers) {
		err = errors.Join(err, closeModule())
	}
	s.closers = nil
	s.catalog.host.coolDown()
	return err
}
