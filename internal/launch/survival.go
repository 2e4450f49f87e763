package launch

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/launch/console"
	"github.com/gomca/gomca/internal/launch/hosts"
	"github.com/gomca/gomca/internal/ranges"
)

// A job outlives its ranks once all of them have asked for that, at the end of Init.
// The launcher is then their failure detector: it announces each rank that has ended,
// and ends a rank that another cannot reach, so that nobody takes a living rank for dead.

// process is a rank of a job, under the name that the ranks have for that job.
type process struct {
	job  string
	rank int
}

// deaths is what a job has in common with those that it spawns. Any head may call its methods.
type deaths struct {
	mu        sync.Mutex
	heads     map[string]*mailbox // by job
	condemned map[process]bool    // dead, or soon to be
	first     *Failure
	lostHosts []string // by hosts.Host.Key
	outlived  bool     // some rank has finalized, and exited well
}

func (d *deaths) join(job string, inbox *mailbox) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.heads == nil {
		d.heads, d.condemned = map[string]*mailbox{}, map[process]bool{}
	}
	d.heads[job] = inbox
}

func (d *deaths) leave(inbox *mailbox) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for job, other := range d.heads {
		if other == inbox {
			delete(d.heads, job)
		}
	}
}

// announce tells every job, and all of them in one order. The cause is nil for a rank that did nothing wrong.
func (d *deaths) announce(job string, ranks []int, cause *Failure) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.first == nil {
		d.first = cause
	}
	for _, rank := range ranks {
		d.condemned[process{job, rank}] = true
	}
	for _, inbox := range d.heads {
		inbox.put(message{Kind: kindDied, Text: job, Ranks: ranks})
	}
}

// accuse passes a suspicion to the suspect's head. Of two ranks that suspect each other, the first survives.
func (d *deaths) accuse(accuser, suspect process) {
	d.mu.Lock()
	inbox, ignored := d.heads[suspect.job], d.heads[accuser.job] == nil || d.condemned[accuser]
	if !ignored {
		d.condemned[suspect] = true
	}
	d.mu.Unlock()
	switch {
	case ignored:
	case inbox == nil: // it has ended, or is another launcher's
		d.announce(suspect.job, []int{suspect.rank}, nil)
	default:
		inbox.put(message{Kind: kindAccused, Rank: suspect.rank})
	}
}

func (d *deaths) noteLost(host hosts.Host) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lostHosts = append(d.lostHosts, host.Key())
}

// withoutLost returns the hosts that a spawn may use unasked.
func (d *deaths) withoutLost(pool []hosts.Host) []hosts.Host {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(pool), func(h hosts.Host) bool { return slices.Contains(d.lostHosts, h.Key()) })
}

func (d *deaths) noteSurvivor() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outlived = true
}

// outcome is the failure of a job that every rank has left by dying.
func (d *deaths) outcome() *Failure {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.first == nil || d.outlived {
		return nil
	}
	return &Failure{Status: d.first.Status, Message: "no rank survived. The first death: " + d.first.Message + "."}
}

// survive takes the messages that concern a job's survival, and reports whether it has dealt with m.
func (h *head) survive(m message) bool {
	v := h.verdict
	r := v.ranks[m.Rank]
	switch m.Kind {
	case kindSurvives:
		r.survives, v.job = true, m.Text
		v.ranks[m.Rank] = r
		h.family.deaths.join(m.Text, h.inbox)
	case kindMet:
		h.met = true
	case kindSuspects:
		h.family.deaths.accuse(process{v.job, m.Rank}, process{m.Text, m.Code})
	case kindAccused:
		h.accused(m.Rank)
	case kindExpel:
		h.expel(m.Rank)
	case kindDied:
		h.broadcast(m)
	case kindExited:
		return h.outliveRank(m)
	case kindLost:
		return h.outliveHost(m)
	case kindWaiting:
		return r.dead
	case kindArrived:
		return !v.hasLivingRank(m.from.site)
	default:
		return false
	}
	return true
}

// accused waits for the rank to end by itself, as it most often has.
func (h *head) accused(rank int) {
	switch r, known := h.verdict.ranks[rank]; {
	case !known:
	case r.dead || r.exited || r.finalized:
		h.family.deaths.announce(h.verdict.job, []int{rank}, nil)
	default:
		time.AfterFunc(causeTimeout, func() { h.inbox.put(message{Kind: kindExpel, Rank: rank}) })
	}
}

func (h *head) expel(rank int) {
	r := h.verdict.ranks[rank]
	switch {
	case r.dead || r.expelled || h.stopped:
	case r.exited || r.finalized:
		h.accused(rank)
	default:
		r.expelled = true
		h.verdict.ranks[rank] = r
		h.nodes[h.plan.ranks[rank].site].send(message{Kind: kindKill, Rank: rank})
	}
}

func (h *head) outliveRank(m message) bool {
	v := h.verdict
	r := v.ranks[m.Rank]
	if r.finalized && m.Signal == 0 && m.Code == 0 {
		h.family.deaths.noteSurvivor()
	}
	if r.aborted || !r.joined && m.Signal == 0 || !v.survives() {
		return false
	}
	cause := v.death(m)
	if r.expelled && m.Signal == syscall.SIGKILL {
		cause.Message = v.name(m.Rank) + " was killed, since another rank could not reach it"
	}
	h.nodes[h.plan.ranks[m.Rank].site].send(message{Kind: kindKill, Rank: m.Rank}) // for what a wrapper has left
	h.bury([]int{m.Rank}, cause)
	return true
}

func (h *head) outliveHost(m message) bool {
	if !h.verdict.survives() {
		return false
	}
	h.family.deaths.noteLost(m.from.site.host)
	var lost []int
	for _, at := range m.from.site.ranks {
		if !h.verdict.ranks[at.Rank].exited {
			lost = append(lost, at.Rank)
		}
	}
	if lost != nil {
		h.bury(lost, &Failure{Status: StatusFailed, Message: fmt.Sprintf("host %s was lost, with %s", m.from.site.host.Name, ranges.Ranks(lost))})
	}
	return true
}

// bury lets the job go on without some ranks.
func (h *head) bury(ranks []int, cause *Failure) {
	v := h.verdict
	for _, rank := range ranks {
		r := v.ranks[rank]
		r.dead, r.exited, r.attends = true, true, false
		v.ranks[rank] = r
	}
	h.family.deaths.announce(v.job, ranks, cause)
	h.screen.show(message{Rank: console.Launcher, Stream: console.Stderr, Data: []byte("mcarun: " + cause.Message + ". The job goes on.\n")})
	h.endBarrierIfFull()
	h.broadcast(message{Kind: kindOrphaned, Ranks: ranks})
}

// orphaned ends a spawned job that still waits to meet one of its parent's dead ranks.
func (h *head) orphaned(dead []int) {
	if !h.met && slices.Contains(dead, h.origin.caller) {
		h.withdraw()
	}
}

// leaveSurvivors follows the end of a job. If that was stopped, its ranks have died unannounced.
func (h *head) leaveSurvivors() {
	h.family.deaths.leave(h.inbox)
	var stopped []int
	for rank, r := range h.verdict.ranks {
		if r.survives && !r.dead && !r.finalized {
			stopped = append(stopped, rank)
		}
	}
	if stopped != nil {
		h.family.deaths.announce(h.verdict.job, stopped, nil)
	}
}

// survives reports whether the job is to go on after a death.
func (v *verdict) survives() bool {
	for rank := range v.plan.ranks {
		if r := v.ranks[rank]; !r.survives && !r.dead {
			return false
		}
	}
	return v.job != "" && v.failure == nil && !v.final
}

func (v *verdict) hasLivingRank(s *site) bool {
	for _, at := range s.ranks {
		if !v.ranks[at.Rank].dead {
			return true
		}
	}
	return false
}

// kill ends one rank, and all that it has started.
func (a *agent) kill(id int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range a.ranks {
		if r.id == id {
			r.group.Kill()
		}
	}
}

func (report pmiEvents) Survives(rank int, job string) {
	report(message{Kind: kindSurvives, Rank: rank, Text: job})
}

func (report pmiEvents) Suspects(rank int, job string, suspect int) {
	report(message{Kind: kindSuspects, Rank: rank, Text: job, Code: suspect})
}

func (report pmiEvents) Started(rank int) { report(message{Kind: kindMet, Rank: rank}) }
