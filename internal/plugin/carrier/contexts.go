package carrier

import (
	"context"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// OpenContext answers the rank's call.
func (s *Server) OpenContext(context.Context, *wire.Empty) (*wire.Context, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	c, err := s.carrier.NewContext()
	if err != nil {
		return nil, err
	}
	s.env.Engine.Lock()
	defer s.env.Engine.Unlock()
	number, slot := s.contexts.Add()
	*slot = &servedContext{Context: c}
	return &wire.Context{Number: uint32(number)}, nil
}

// CloseContext answers the rank's call.
func (s *Server) CloseContext(_ context.Context, c *wire.Context) (*wire.Empty, error) {
	if !s.started.Load() {
		return nil, plugin.ErrNotOpen
	}
	s.env.Engine.Lock()
	closing := s.context(c.Number)
	if closing != nil {
		s.contexts.Delete(uint64(c.Number))
	}
	s.env.Engine.Unlock()
	if closing == nil {
		return nil, errkey.BadFrame.Errorf("%w: there is no context %d", mca.ErrProtocol, c.Number)
	}
	return &wire.Empty{}, closing.Close()
}
