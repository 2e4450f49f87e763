package launch

import (
	"context"
	"crypto/rand"
	"io"
	"sync"

	"github.com/gomca/gomca/internal/runtime/pmi"
)

// Adopt is [Run] for a job whose one rank is running already, as the process pid at
// the other end of conn. It serves what that rank spawns, and returns when the rank has
// finalized and those jobs have ended. The rank is to exit if it returns sooner.
func Adopt(conn io.ReadWriter, pid int, job Job) error {
	h := newHead(job)
	h.plan.used, h.plan.ranks = []*site{h.plan.here}, []placed{{site: h.plan.here}}
	h.plan.here.ranks = []assigned{{}}
	h.plan.universe = h.plan.here.machine.CPUs
	h.family.count(h.plan, 1)
	h.placed = true

	n := &node{site: h.plan.here, hangUp: func() {}}
	report := h.reporter(n)
	server := pmi.NewServer(pmi.Job{ID: rand.Text(), Hosts: []int{0}, Local: 1, Universe: h.plan.universe}, adoptedEvents{report})
	done := sync.OnceFunc(func() { report(message{Kind: kindDone}) })
	n.send = func(m message) {
		switch m.Kind {
		case kindReturn:
			server.Return(m.Rank, m.Code, *m.Result)
		case kindStop:
			done()
		case kindSuspend:
			report(message{Kind: kindSuspended})
		}
	}
	n.ready = true
	h.nodes[n.site] = n
	h.running++
	report(message{Kind: kindStarted, Code: pid})
	go func() {
		if err := server.Serve(conn, 0, 0); err != nil {
			report(message{Kind: kindFailed, Code: StatusFailed, Text: err.Error()})
		}
		report(message{Kind: kindExited})
		done()
	}()
	if failure := h.run(context.Background()); failure != nil {
		return failure
	}
	return nil
}

// adoptedEvents are those of a rank that began before anybody could ask it for reports.
type adoptedEvents struct{ pmiEvents }

func (adoptedEvents) Reported(int, []byte, bool) {}

// reporter returns the function by which a node reports to the head.
func (h *head) reporter(n *node) func(message) {
	return func(m message) {
		m.from = n
		h.inbox.put(m)
	}
}
