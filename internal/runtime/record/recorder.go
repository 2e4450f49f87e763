package record

import (
	"slices"
	"sync"
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// Rank is what a recorder needs of its process.
type Rank struct {
	Rank, Size int
	// Counters returns the totals so far. It takes the engine's lock.
	Counters func() Counters
	// Send gives the launcher a report, and blocks while that is behind.
	Send func([]byte)
}

// Recorder is the [observe.Watcher] of a rank. Flush and Finish do nothing for a nil one.
type Recorder struct {
	rank     Rank
	options  Options
	finished chan struct{}

	sending  sync.Mutex // orders the reports, and comes before the engine's lock
	reported Counters
	goFiles  goFiles

	mu        sync.Mutex // comes after the engine's lock
	next      Report
	threads   []thread
	open      int   // threads that are in a call
	busySince int64 // while any is
	usage     []usage
	unnamed   []*observe.Site // sites that no report has had yet
	waits     map[Wait]time.Duration
	series    map[uint64]uint64 // the number of collectives so far
	timeline
}

type thread struct {
	site    *observe.Site // nil between calls
	began   int64
	charged int64 // up to when reports have had the call's time
}

type usage struct {
	Usage
	known bool
}

// New returns a recorder that has not started.
func New(rank Rank, options Options) *Recorder {
	return &Recorder{
		rank: rank, options: options, finished: make(chan struct{}), waits: map[Wait]time.Duration{}, series: map[uint64]uint64{},
		timeline: timeline{room: options.Events / rank.Size},
	}
}

// Start begins to record, and to report now and then.
func (r *Recorder) Start() {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.reported = r.rank.Counters()
	r.goFiles.start(r.options)
	r.mu.Lock()
	r.next.From = observe.Now()
	r.mu.Unlock()
	if r.options.Calls {
		observe.Watch(r)
	}
	go r.reportUntilFinished()
}

// Reports begin close together, so that a rank that soon crashes has told something.
const firstInterval, longestInterval = 25 * time.Millisecond, time.Second

func (r *Recorder) reportUntilFinished() {
	for interval := firstInterval; ; interval = min(4*interval, longestInterval) {
		select {
		case <-time.After(interval):
			r.Flush()
		case <-r.finished:
			return
		}
	}
}

// Begin implements [observe.Watcher].
func (r *Recorder) Begin(c *observe.Call) {
	r.mu.Lock()
	now := observe.Now()
	r.threads = reach(r.threads, c.Thread)
	r.threads[c.Thread] = thread{c.Site, now, now}
	r.usage = reach(r.usage, c.Site.ID)
	u := &r.usage[c.Site.ID]
	u.Calls++
	if !u.known {
		u.known = true
		r.unnamed = append(r.unnamed, c.Site)
	}
	if r.open == 0 {
		r.busySince = now
	}
	r.open++
	r.mu.Unlock()
}

// reach extends a slice to have that index.
func reach[T any](s []T, index int) []T {
	if index < len(s) {
		return s
	}
	return append(s, make([]T, index+1-len(s))...)
}

// End implements [observe.Watcher].
func (r *Recorder) End(c *observe.Call) {
	r.mu.Lock()
	now, t, site := observe.Now(), &r.threads[c.Thread], c.Site.ID
	r.charge(t, now)
	r.usage[site].Bytes += int64(c.Bytes)
	r.next.Waited += c.Polled
	t.site = nil
	r.open--
	if r.open == 0 {
		r.next.InCalls += time.Duration(now - r.busySince)
	}
	for _, w := range c.Waits {
		r.waits[Wait{Site: site, Peer: w.Peer, Sending: w.Sending}] += w.Time
	}
	if m := c.Meeting; m.Ranks > 1 {
		instance := Instance{m.Series, r.series[m.Series], m.Ranks}
		r.series[m.Series]++
		if instance.sampled() {
			r.next.Arrivals = append(r.next.Arrivals, Arrival{instance, site, t.began, now})
		}
	}
	if r.options.Events > 0 {
		r.addSpan(Span{site, c.Thread, c.Bytes, t.began, now})
	}
	full := len(r.next.Spans)+len(r.next.Ends)+len(r.next.Arrivals) >= maxUnreported
	r.mu.Unlock()
	if full {
		r.Flush()
	}
}

// maxUnreported bounds a rank's memory. The call that reaches it waits for the launcher.
const maxUnreported = 1 << 14

// charge adds the time of an open call to its site.
func (r *Recorder) charge(t *thread, now int64) {
	u := &r.usage[t.site.ID]
	u.Time += time.Duration(now - t.charged)
	u.Longest = max(u.Longest, time.Duration(now-t.began))
	t.charged = now
}

// Flush sends a report. Call it with the engine unlocked.
func (r *Recorder) Flush() { r.report(false) }

// Finish sends the last report.
func (r *Recorder) Finish() { r.report(true) }

func (r *Recorder) report(last bool) {
	if r == nil {
		return
	}
	r.sending.Lock()
	defer r.sending.Unlock()
	select {
	case <-r.finished:
		return
	default:
	}
	totals := r.rank.Counters()
	report, sites := r.take()
	if report.From == 0 {
		return // it has not started
	}
	if last {
		close(r.finished)
		r.goFiles.stop(r.options)
	}
	for _, s := range sites {
		report.Sites = append(report.Sites, Site{s.ID, s.Name, s.Place()})
	}
	added := totals.since(r.reported)
	added.Waited += report.Waited
	report.Last, report.Counters, report.Files = last, added, r.goFiles.take()
	r.reported = totals
	r.rank.Send(report.encode())
}

// take returns what has been gathered, and the sites that are new in it.
func (r *Recorder) take() (Report, []*observe.Site) {
	r.mu.Lock()
	defer r.mu.Unlock()
	report, sites := r.next, r.unnamed
	if report.From == 0 {
		return report, nil
	}
	report.To = observe.Now()
	r.next, r.unnamed = Report{From: report.To}, nil
	if r.open > 0 {
		report.InCalls += time.Duration(report.To - r.busySince)
		r.busySince = report.To
	}
	for i := range r.threads {
		if t := &r.threads[i]; t.site != nil {
			r.charge(t, report.To)
			report.Open = append(report.Open, Span{Site: t.site.ID, Thread: i, Began: t.began, Ended: report.To})
		}
	}
	for id := range r.usage {
		if u := &r.usage[id]; u.Usage != (Usage{}) {
			u.Site = id
			report.Usage = append(report.Usage, u.Usage)
			u.Usage = Usage{}
		}
	}
	for w, blocked := range r.waits {
		w.Time = blocked
		report.Waits = append(report.Waits, w)
	}
	clear(r.waits)
	return report, sites
}

// Calls is inquiry.Calls from what has been observed, which has the sites of a C program too.
func (r *Recorder) Calls() []inquiry.Counted[string] {
	r.mu.Lock()
	threads := slices.Clone(r.threads)
	r.mu.Unlock()
	counts := map[string]int{}
	for _, t := range threads {
		if t.site != nil {
			counts["in "+t.site.String()]++
		}
	}
	return inquiry.ListCalls(counts)
}
