// Package timeline writes the reports of a job's ranks in the Trace Event Format,
// which Perfetto opens. It writes each report as it comes, and keeps none.
package timeline

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/record"
)

// Writer is a [launch.Recorder]. Its first error lasts, and Close returns it.
type Writer struct {
	out    *bufio.Writer
	origin int64
	ranks  []*rank
	tracks int // each thread of each rank has one
}

type rank struct {
	process   int
	sites     map[int]words
	tracks    map[int]int // by thread
	open      []record.Span
	truncated bool
}

// words are a site's, as JSON.
type words struct{ call, place string }

// New begins a trace.
func New(w io.Writer) *Writer {
	t := &Writer{out: bufio.NewWriterSize(w, 1<<16), origin: observe.Now()}
	// The first event spares the others a test for whether a comma is due.
	fmt.Fprint(t.out, `{"displayTimeUnit":"ns","otherData":{"gomca_trace_version":"1"},"traceEvents":[`+"\n"+
		`{"ph":"M","name":"process_sort_index","pid":1,"args":{"sort_index":0}}`)
	return t
}

func (t *Writer) event(format string, args ...any) {
	fmt.Fprint(t.out, ",\n")
	fmt.Fprintf(t.out, format, args...)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

// Start implements [launch.Recorder].
func (t *Writer) Start(hosts []launch.Host) {
	t.endOpenCalls()
	t.ranks = nil
	for number, host := range hosts {
		r := &rank{process: number + 1, sites: map[int]words{}, tracks: map[int]int{}} // viewers take process 0 for the kernel
		t.ranks = append(t.ranks, r)
		t.event(`{"ph":"M","name":"process_name","pid":%d,"args":{"name":%s}}`, r.process, quote(fmt.Sprintf("rank %d on %s", number, host.Name)))
		t.event(`{"ph":"M","name":"process_sort_index","pid":%d,"args":{"sort_index":%d}}`, r.process, number)
	}
}

// Take implements [launch.Recorder].
func (t *Writer) Take(number int, report *record.Report) {
	r := t.ranks[number]
	for _, s := range report.Sites {
		r.sites[s.ID] = words{quote(s.Call), quote(s.Place)}
	}
	for _, s := range report.Spans {
		t.span(r, s, "")
	}
	for _, e := range report.Ends {
		phase := `"s"`
		if e.Received {
			phase = `"f","bp":"e"`
		}
		t.event(`{"ph":%s,"name":"message","cat":"message","id":"%#x","pid":%d,"tid":%d,"ts":%.3f}`,
			phase, e.Message, r.process, t.track(r, e.Thread), microseconds(e.At-t.origin))
	}
	if report.Truncated && !r.truncated {
		r.truncated = true
		t.event(`{"ph":"i","s":"p","name":"later calls are left out","pid":%d,"tid":%d,"ts":%.3f}`, r.process, t.track(r, 0), microseconds(report.To-t.origin))
	}
	r.open = report.Open
}

func (t *Writer) span(r *rank, s record.Span, more string) {
	site := cmp.Or(r.sites[s.Site], words{`"an unknown call"`, `""`}) // whose report was lost
	t.event(`{"ph":"X","name":%s,"pid":%d,"tid":%d,"ts":%.3f,"dur":%.3f,"args":{"site":%s,"bytes":%d%s}}`,
		site.call, r.process, t.track(r, s.Thread), microseconds(s.Began-t.origin), microseconds(s.Ended-s.Began), site.place, s.Bytes, more)
}

func microseconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e3 }

func (t *Writer) track(r *rank, thread int) int {
	if r.tracks[thread] == 0 {
		t.tracks++
		r.tracks[thread] = len(t.ranks) + t.tracks // viewers tie a thread to the process with its number
		t.event(`{"ph":"M","name":"thread_name","pid":%d,"tid":%d,"args":{"name":"caller %d"}}`, r.process, r.tracks[thread], thread)
	}
	return r.tracks[thread]
}

// Truncated lists the ranks that have reached their limit of events.
func (t *Writer) Truncated() (ranks []int) {
	for number, r := range t.ranks {
		if r.truncated {
			ranks = append(ranks, number)
		}
	}
	return ranks
}

func (t *Writer) endOpenCalls() {
	for _, r := range t.ranks {
		for _, s := range r.open {
			t.span(r, s, `,"unfinished":true`)
		}
	}
}

// Close adds the calls that have never ended, and ends the trace.
func (t *Writer) Close() error {
	t.endOpenCalls()
	fmt.Fprint(t.out, "\n]}\n")
	return t.out.Flush()
}
