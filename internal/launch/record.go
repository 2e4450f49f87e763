package launch

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/record"
)

// Recorder takes the ranks' reports, on the goroutine that runs the job. While it is busy, ranks may wait.
type Recorder interface {
	// Start gives the host of each rank, before any report.
	Start(hosts []Host)
	// Take gives a report, whose instants are by this host's clock.
	Take(rank int, report *record.Report)
}

// Host is where a rank runs.
type Host struct {
	Name string
	CPUs int // that the job may use there
}

// Command is the job's programs and their arguments, for people to read.
func (j *Job) Command() string {
	var programs []string
	for _, app := range j.Apps {
		programs = append(programs, strings.Join(app.Argv, " "))
	}
	return strings.Join(programs, " : ")
}

func (h *head) exportRecord() {
	h.reports = map[int][]byte{}
	if h.job.Recorder != nil {
		h.job.Exports = append(slices.Clip(h.job.Exports), h.job.Record.Export())
	}
}

func (h *head) beginRecord() {
	if h.job.Recorder == nil {
		return
	}
	hosts := make([]Host, len(h.plan.ranks))
	for rank, at := range h.plan.ranks {
		hosts[rank] = Host{at.site.host.Name, at.site.machine.CPUs}
	}
	h.job.Recorder.Start(hosts)
	for _, n := range h.nodes {
		n.compareClocks()
	}
}

func (h *head) takeReport(m message) {
	defer m.from.send(message{Kind: kindRecorded})
	if h.job.Recorder == nil { // the ranks have inherited their options from another job
		return
	}
	data := append(h.reports[m.Rank], m.Data...)
	h.reports[m.Rank] = data
	if !m.Last {
		return
	}
	delete(h.reports, m.Rank)
	if report, err := record.Decode(data); err == nil { // nonsense is no report
		report.Shift(-m.from.clock.ahead)
		h.job.Recorder.Take(m.Rank, report)
	}
	m.from.compareClocks()
}

// reportTimeout is how long the ranks of a failed job have for their last reports.
const reportTimeout = 3 * time.Second

// afterReports calls end once the ranks of a failed job have sent what they have recorded.
func (h *head) afterReports(end func()) {
	if h.job.Recorder == nil || h.stopped {
		end()
		return
	}
	h.stopAt, h.verdict.final = nil, true
	h.afterAnswers(reportTimeout, end)
}

// agentEvents adds the one event that needs the agent.
type agentEvents struct {
	pmiEvents
	agent *agent
}

func (e agentEvents) Reported(rank int, piece []byte, last bool) {
	e.agent.pieces <- struct{}{}
	e.agent.report(message{Kind: kindReport, Rank: rank, Data: piece, Last: last})
}

// clock is how far another host's clock is ahead of this one's. Each round trip to the agent bounds
// that. The estimate changes only when it is out of bounds, so clocks that agree are left alone.
type clock struct {
	ahead       time.Duration
	least, most time.Duration
	asked       time.Duration // when the last trip began
	tripsLeft   int
}

const (
	clockTrips    = 16
	clockInterval = 5 * time.Second // between rounds of trips, since clocks drift
)

func sinceEpoch() time.Duration { return time.Duration(observe.Now()) }

func (n *node) compareClocks() {
	c := &n.clock
	if n.site.here || c.tripsLeft > 0 || sinceEpoch()-c.asked < clockInterval {
		return
	}
	c.least, c.most, c.tripsLeft = math.MinInt64, math.MaxInt64, clockTrips
	n.askClock()
}

func (n *node) askClock() {
	n.clock.asked = sinceEpoch()
	n.send(message{Kind: kindClock})
}

func (n *node) readClock(theirs time.Duration) {
	n.clock.bound(theirs, sinceEpoch())
	n.clock.tripsLeft--
	if n.clock.tripsLeft > 0 {
		n.askClock()
	}
}

// bound takes the other host's time, which it has read between asked and now.
func (c *clock) bound(theirs, now time.Duration) {
	c.least, c.most = max(c.least, theirs-now), min(c.most, theirs-c.asked)
	if c.ahead < c.least || c.ahead > c.most {
		c.ahead = c.least + (c.most-c.least)/2
	}
}
