package plugin

import (
	"context"
	"strings"

	"github.com/gomca/gomca/internal/plugin/wire"
)

// statsServer gives the rank what the component has declared in its Env.Stats.
type statsServer struct {
	wire.UnimplementedStatsServer
	component *component
}

func (s statsServer) Read(context.Context, *wire.Empty) (*wire.Statistics, error) {
	if !s.component.isOpen() {
		return nil, ErrNotOpen
	}
	session, reply := s.component.session, new(wire.Statistics)
	for _, stat := range session.Env.Stats.Read(session.Engine) {
		reply.Statistics = append(reply.Statistics, &wire.Statistic{
			Name: strings.ToValidUTF8(stat.Name, "?"), Help: strings.ToValidUTF8(stat.Help, "?"),
			Kind: wire.StatisticKind(stat.Kind), Value: stat.Value,
		})
	}
	return reply, nil
}
