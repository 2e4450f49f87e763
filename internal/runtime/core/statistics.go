package core

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca"
)

// Stats takes the statistics of what is no component, under their full names.
func (p *Process) Stats() mca.Stats { return p.Stack.Selector.Stats() }

// Statistics returns those of the library and of every component, by name. It asks each
// plugin, so call it unlocked.
func (p *Process) Statistics() []mca.Statistic { return p.Stats().Read(p.Engine) }

// TrafficWanted has the next Process count its traffic, as mpi_count_traffic does.
var TrafficWanted atomic.Bool

// declareStatistics offers the core's own figures. It comes before any communicator.
func (p *Process) declareStatistics() {
	own := p.Stats().Under("mpi")
	own.Func("wait_time", "Time for which some call has waited, apart from the first microseconds of each wait.",
		mca.StatNanoseconds, func() uint64 { return uint64(p.Engine.Waited()) })
	own.Func("empty_probes", "Probes that did not wait, and found no message.",
		mca.StatCounter, func() uint64 { return p.vainProbes })
	if p.wantsStats {
		p.Stats().Include(p.traffic)
	}
}

// traffic gives what has been sent, in all and by each transport.
func (p *Process) traffic() []mca.Statistic {
	p.Engine.Lock()
	byTransport := p.stats().Traffic
	p.Engine.Unlock()
	all := trafficStatistics("mpi", "", inquiry.Traffic{})
	for name, sent := range byTransport {
		prefix := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return '_'
		}, name)
		all = slices.Concat(all, trafficStatistics("mpi", "", sent), trafficStatistics(prefix, " by "+name, sent))
	}
	return all
}

func trafficStatistics(prefix, by string, sent inquiry.Traffic) []mca.Statistic {
	return []mca.Statistic{
		{Name: prefix + "_messages_sent", Help: "Messages and one-sided operations sent" + by + ", the library's included.", Value: uint64(sent.Messages)},
		{Name: prefix + "_bytes_sent", Help: "Bytes of data sent" + by + ".", Value: uint64(sent.Bytes)},
	}
}
