package supervisor

import (
	"sync"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
)

// remoteStats are a plugin's statistics, as they were last read.
type remoteStats struct {
	mu   sync.Mutex
	last []mca.Statistic
}

// statistics asks the plugin. One that has closed, or that cannot answer, keeps its last values.
func (m *Module) statistics() []mca.Statistic {
	m.stats.mu.Lock()
	defer m.stats.mu.Unlock()
	if m.Life.Err() != nil || m.closing.Load() {
		return m.stats.last
	}
	reply, err := Call(m.Process, "Read", wire.NewStatsClient(m.Conn).Read, &wire.Empty{})
	if err != nil {
		return m.stats.last // Watch reports a failure
	}
	m.stats.last = nil
	for _, s := range reply.Statistics {
		if s.Kind >= 0 && s.Kind <= wire.StatisticKind_STATISTIC_NANOSECONDS {
			m.stats.last = append(m.stats.last, mca.Statistic{Name: s.Name, Help: s.Help, Kind: mca.StatKind(s.Kind), Value: s.Value})
		}
	}
	return m.stats.last
}
