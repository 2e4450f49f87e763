package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/runtime/pmi"
	"github.com/gomca/gomca/mca/bootstrap"
)

// A spawned job has a head and agents of its own. To the head of the job that spawned
// it, it is one more node: signals and the order to stop go down, and its failure and
// its end come up.

// origin is what a spawned job's head knows of the spawn. A nil one is the first job's.
type origin struct {
	request  bootstrap.Spawn
	number   int
	caller   int            // the parent's rank
	first    []hosts.Host   // those of the first job
	pools    [][]hosts.Host // by command
	universe int

	reply    func(pmi.Result) // ends the spawn's call
	report   func(message)    // to the parent's head
	answered bool             // the call has been ended
	counts   bool             // the job's failure is its parent's
	reported *Failure
}

// spawn starts the job that a rank asks for.
func (h *head) spawn(request bootstrap.Spawn, rank int, reply func(pmi.Result)) {
	if h.stopped || h.verdict.ranks[rank].dead {
		reply(pmi.Result{Fault: "the job is being ended"})
		return
	}
	o := &origin{request: request, caller: rank, first: h.family.deaths.withoutLost(h.firstHosts()), universe: max(h.plan.universe, len(h.plan.ranks)), reply: reply}
	if h.origin != nil {
		o.universe = h.origin.universe
	}
	job, err := o.job(h.job, h.job.Apps[h.plan.ranks[rank].app].Env)
	if err != nil {
		reply(pmi.Result{Fault: err.Error()})
		return
	}
	o.number = h.family.nextJob()
	spawned := newHeadIn(h.family, job)
	spawned.origin, spawned.screen = o, h.screen.forSpawned(o.number)
	n := &node{site: new(site), ready: true}
	n.send = func(m message) { spawned.inbox.put(message{Kind: kindOrder, order: &m}) }
	n.hangUp = func() { n.send(message{Kind: kindDone}) }
	o.report = h.reporter(n)
	h.nodes[n.site] = n
	h.running++
	h.tunnels.Go(func() { spawned.endSpawn(spawned.run(context.Background())) })
}

func (h *head) firstHosts() (all []hosts.Host) {
	if h.origin != nil {
		return h.origin.first
	}
	for _, app := range h.job.Apps {
		all = joinPools(all, h.plan.pool(app))
	}
	return all
}

// job returns the job to run. It is like the parent, whose caller has that environment of its own.
func (o *origin) job(parent Job, env []string) (job Job, err error) {
	job = parent
	job.Apps, job.Stdin, job.Signals, job.Timeout = nil, nil, nil, 0
	job.Recorder, job.Looks = nil, nil
	job.Mapping, err = parent.Mapping.ForSpawned(o.request.MapBy, o.request.BindTo)
	if err != nil {
		return job, err
	}
	for _, c := range o.request.Commands {
		if len(c.Argv) == 0 || c.Ranks < 1 || c.Ranks > hosts.MaxRanks {
			return job, fmt.Errorf("each command needs a program, and from 1 to %d ranks", hosts.MaxRanks)
		}
		pool, err := poolFor(c, o.first)
		if err != nil {
			return job, err
		}
		o.pools = append(o.pools, pool)
		job.Apps = append(job.Apps, App{
			Argv: c.Argv, Ranks: c.Ranks, Dir: c.Dir, Hosts: pool, Env: slices.Concat(env, c.Env, []string{pmi.SpawnedVar + "=1"}),
		})
	}
	if job.Apps == nil {
		return job, errors.New("no command is given")
	}
	return job, nil
}

// complete adds to the work what a spawned job takes from its caller.
func (o *origin) complete(w *work) {
	if o == nil {
		return
	}
	w.PMI.Universe = max(o.universe, len(w.PMI.Hosts))
	for i := range w.Programs {
		if p := &w.Programs[i]; !p.DirChosen && o.request.Dir != "" {
			p.Dir = o.request.Dir
		}
	}
}

// greeting is nil unless a spawn waits for this job's answer.
func (o *origin) greeting() []byte {
	if o == nil || o.answered {
		return nil
	}
	return o.request.Greeting
}

func (h *head) answerParent(answer []byte) {
	if o := h.origin; h.verdict.failure == nil {
		o.answered, o.counts = true, true
		o.reply(pmi.Result{Data: answer})
	}
}

// withdraw ends a spawned job that its parent will not meet.
func (h *head) withdraw() {
	h.origin.counts = false
	h.stop(syscall.SIGKILL, 0)
}

// reportToParent passes on a failure as soon as it is known, so that it is ahead of
// its effects in the parent.
func (h *head) reportToParent() {
	o, failure := h.origin, h.verdict.failure
	if o == nil || !o.counts || failure == o.reported {
		return
	}
	o.reported = failure
	text := fmt.Sprintf("in the spawned job %d, %s", 1+o.number, failure.Message)
	o.report(message{Kind: kindSpawnFailed, Code: failure.Status, Text: text, PeerLost: !h.verdict.final})
}

// endSpawn follows the run of a spawned job.
func (h *head) endSpawn(failure *Failure) {
	o := h.origin
	switch {
	case o.answered:
		h.reportToParent()
	case failure != nil:
		o.reply(pmi.Result{Fault: failure.Message})
	case h.stopped:
		o.reply(pmi.Result{Fault: "the job is being ended"})
	default:
		o.reply(pmi.Result{Fault: fmt.Sprintf("%s ended without calling MPI_Init: only an MPI program can be spawned", h.job.Apps[0].Argv[0])})
	}
	o.report(message{Kind: kindSpawnEnded})
}

// hearSpawned takes in a report of a job that this one has spawned.
func (h *head) hearSpawned(m message) {
	switch v := h.verdict; {
	case m.Kind == kindSpawnEnded:
		delete(h.nodes, m.from.site)
		h.running--
	case h.stopped:
	case !m.PeerLost && v.fail(m.Code, m.Text):
		h.stopAt = time.After(0)
	case v.failure == nil:
		v.failure = &Failure{Status: m.Code, Message: m.Text}
		h.stopAt = time.After(causeTimeout)
	}
}

// obeyParent follows an order that the parent's head has for its nodes.
func (h *head) obeyParent(m message) {
	switch m.Kind {
	case kindSignal:
		h.broadcast(m)
	case kindOrphaned:
		h.orphaned(m.Ranks)
	case kindSuspend:
		h.suspend()
	case kindStop:
		h.stop(m.Signal, m.Wait)
	case kindDone: // the parent waits no longer
		h.stop(syscall.SIGKILL, 0)
		h.giveUpAt = time.After(0)
	}
}
