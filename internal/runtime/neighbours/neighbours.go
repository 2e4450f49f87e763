// Package neighbours does for the ranks what mcarun does and other launchers may
// not: it counts the CPUs that a host's ranks share, and makes the death of any
// rank known, whether or not the program has made a link to it.
//
// Each rank watches the next rank of its host, in a circle. The leaders, who are
// the lowest rank of each host, form a second circle over TCP. So whichever
// ranks die, one that lives sees it.
package neighbours

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/params"
)

// Launcher is the rank's connection to the job.
type Launcher interface {
	Place() bootstrap.Place
	Allgather(data []byte) ([][]byte, error)
	Barrier() error
}

// Watch is a rank's place in the circles.
type Watch struct {
	// CPUs is how many the ranks of this host can keep busy together.
	CPUs int
	// OneHost reports that the job has no other host.
	OneHost bool

	launcher Launcher
	lost     func(error)
	lifeline *lifeline.Lifeline
	links    []*os.File // a leader's, to the leaders before and after it
}

// card is what a rank publishes, after its host's identity.
type card struct {
	Lifeline string
	CPUs     cpus.Set
}

// Start is collective. From its return until Close, lost is called with a
// [mca.PeerLost], from another goroutine, if a neighbour dies.
func Start(launcher Launcher, settings params.Settings, lost func(error)) (*Watch, error) {
	line, err := lifeline.New(lifeline.TCP{})
	if err != nil {
		return nil, err
	}
	w := &Watch{launcher: launcher, lost: lost, lifeline: line}
	return w, w.start(settings) // after a failure the rank's exit must count as a death
}

func (w *Watch) start(settings params.Settings) error {
	published, err := w.exchange()
	if err != nil {
		return err
	}
	local, leaders := group(published, w.launcher.Place().Rank)
	cards := map[int]card{}
	var masks []cpus.Set
	for _, rank := range local {
		var c card
		if err := json.Unmarshal(published[rank][procs.HostSize:], &c); err != nil {
			return mismatch(rank)
		}
		cards[rank] = c
	}
	for _, rank := range local {
		masks = append(masks, cards[rank].CPUs)
	}
	w.CPUs, w.OneHost = cpus.Shared(masks), len(leaders) == 1

	next := after(local, w.launcher.Place().Rank)
	err = w.lifeline.Watch(mca.Peer{Rank: next, SameHost: true, Addr: cards[next].Lifeline}, func(cause error) {
		if cause != nil {
			w.lost(&mca.PeerLost{Rank: next, Cause: cause})
		}
	})
	if err != nil || len(leaders) == 1 {
		return err
	}
	return w.joinHosts(settings, leaders)
}

func (w *Watch) exchange() ([][]byte, error) {
	host, err := procs.ThisHost()
	if err != nil {
		return nil, err
	}
	mine := card{Lifeline: w.lifeline.Publish(""), CPUs: cpus.Allowed()}
	encoded, err := json.Marshal(mine)
	if err != nil {
		return nil, err
	}
	published, err := w.launcher.Allgather(append(host, encoded...))
	if rank := slices.IndexFunc(published, func(p []byte) bool { return len(p) < procs.HostSize }); rank >= 0 {
		return nil, mismatch(rank)
	}
	return published, err
}

func mismatch(rank int) error {
	return errkey.Mismatch.Errorf("rank %d runs another release than gomca %s: build every program of the job with one release", rank, mca.Version)
}

// group returns the ranks of me's host, and the lowest rank of each host.
func group(published [][]byte, me int) (local, leaders []int) {
	seen := map[string]bool{}
	for rank, p := range published {
		host := p[:procs.HostSize]
		if bytes.Equal(host, published[me][:procs.HostSize]) {
			local = append(local, rank)
		}
		if !seen[string(host)] {
			seen[string(host)] = true
			leaders = append(leaders, rank)
		}
	}
	return local, leaders
}

// after returns the rank that follows me in a circle.
func after(circle []int, me int) int { return circle[(slices.Index(circle, me)+1)%len(circle)] }

// Close tells the neighbours that this rank's end is no death. A nil Watch has none.
func (w *Watch) Close() error {
	if w == nil {
		return nil
	}
	for _, link := range w.links {
		_, _ = link.Write([]byte{goodbye}) // the other end may have left first
		link.Close()
	}
	return w.lifeline.Close()
}
