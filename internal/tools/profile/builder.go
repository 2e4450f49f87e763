package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/record"
)

// Builder is a [launch.Recorder] that makes a profile. The zero value is ready.
type Builder struct {
	began    time.Time
	ranks    []*rank
	sites    map[siteName]*site
	sizes    record.Sizes
	meetings map[record.Instance][]arrival // that some rank has still to report
}

type rank struct {
	host                   launch.Host
	lived, inCalls, waited time.Duration
	finalized              bool
	sites                  map[int]*site // by the rank's own IDs
	sent                   map[int]inquiry.Traffic
}

type siteName struct{ call, place string }

func (n siteName) String() string { return inquiry.CallAt(n.call, n.place) }

type site struct {
	siteName
	usage
	lateness
	receiving, sending blockage
}

type usage struct {
	calls, bytes int64
	longest      time.Duration
	time         byRank
}

// blockage is the time for which calls were blocked on messages.
type blockage struct{ waiters, peers byRank }

// Start implements [launch.Recorder].
func (b *Builder) Start(hosts []launch.Host) {
	*b = Builder{began: time.Now(), sites: map[siteName]*site{}, meetings: map[record.Instance][]arrival{}}
	for _, host := range hosts {
		b.ranks = append(b.ranks, &rank{host: host, sites: map[int]*site{}, sent: map[int]inquiry.Traffic{}})
	}
}

// Take implements [launch.Recorder].
func (b *Builder) Take(number int, report *record.Report) {
	r := b.ranks[number]
	r.lived += time.Duration(report.To - report.From)
	r.inCalls += report.InCalls
	r.waited += report.Waited
	r.finalized = report.Last
	b.sizes.Merge(&report.Sizes)
	for peer, sent := range report.Sent {
		if peer < len(b.ranks) { // and not of another job
			r.sent[peer] = r.sent[peer].Plus(sent)
		}
	}
	for _, s := range report.Sites {
		r.sites[s.ID] = b.site(siteName{s.Call, s.Place})
	}
	for _, u := range report.Usage {
		b.siteOf(r, u.Site).add(usage{u.Calls, u.Bytes, u.Longest, byRank{number: u.Time.Seconds()}})
	}
	for _, w := range report.Waits {
		blocked := &b.siteOf(r, w.Site).receiving
		if w.Sending {
			blocked = &b.siteOf(r, w.Site).sending
		}
		if w.Peer < len(b.ranks) {
			blocked.waiters.add(number, w.Time.Seconds())
			blocked.peers.add(w.Peer, w.Time.Seconds())
		}
	}
	for _, a := range report.Arrivals {
		b.arrive(a.Instance, arrival{number, b.siteOf(r, a.Site), a.Began, a.Ended})
	}
}

func (b *Builder) site(name siteName) *site {
	if b.sites[name] == nil {
		b.sites[name] = &site{siteName: name}
	}
	return b.sites[name]
}

// siteOf allows for a lost report, such as one that follows the half of another from a wrapper's earlier program.
func (b *Builder) siteOf(r *rank, id int) *site {
	if r.sites[id] == nil {
		return b.site(siteName{call: "an unknown call"})
	}
	return r.sites[id]
}

func (u *usage) add(other usage) {
	u.calls += other.calls
	u.bytes += other.bytes
	u.longest = max(u.longest, other.longest)
	for rank, seconds := range other.time {
		u.time.add(rank, seconds)
	}
}

// Profile returns what the reports so far add up to. Failure is nil if the job has succeeded.
func (b *Builder) Profile(command string, failure error) *Profile {
	p := &Profile{Version: Version, Command: command, Began: b.began, Notes: b.notes(), Ranks: []Rank{}, Traffic: []Link{}, Sizes: []Size{}}
	if failure != nil {
		p.Failure = failure.Error()
	}
	for number, r := range b.ranks {
		p.addRank(number, r)
	}
	ofCalls, ofSites := map[siteName]*usage{}, map[siteName]*usage{}
	for name, s := range b.sites {
		call := siteName{call: name.call}
		ofCalls[call] = cmp.Or(ofCalls[call], new(usage))
		ofCalls[call].add(s.usage)
		ofSites[name] = &s.usage
	}
	p.Calls, p.Sites = listCalls(ofCalls), listCalls(ofSites)
	for class, messages := range b.sizes {
		if messages > 0 {
			p.Sizes = append(p.Sizes, Size{1 << class >> 1, 1 << class, messages})
		}
	}
	p.Findings = findings(p, b.sites)
	return p
}

func (p *Profile) addRank(number int, r *rank) {
	waited := min(r.waited, r.inCalls) // the library's own goroutines may wait too
	times := Times{(r.lived - r.inCalls).Seconds(), (r.inCalls - waited).Seconds(), waited.Seconds()}
	p.Ranks = append(p.Ranks, Rank{number, r.host.Name, times, r.finalized})
	p.Seconds = max(p.Seconds, r.lived.Seconds())
	p.Total.Computing += times.Computing
	p.Total.Communicating += times.Communicating
	p.Total.Waiting += times.Waiting
	for _, peer := range slices.Sorted(maps.Keys(r.sent)) {
		p.Traffic = append(p.Traffic, Link{number, peer, r.sent[peer].Messages, r.sent[peer].Bytes})
	}
}

// listCalls puts those with the most time first.
func listCalls(all map[siteName]*usage) []Call {
	calls := []Call{}
	for name, u := range all {
		ranks := u.time.falling()
		if len(ranks) == 0 {
			continue
		}
		most, least := ranks[0], ranks[len(ranks)-1]
		calls = append(calls, Call{
			Call: name.call, Site: name.place, Count: u.calls, Seconds: u.time.sum(), Longest: u.longest.Seconds(), Bytes: u.bytes,
			Least: RankTime{least, u.time[least]}, Most: RankTime{most, u.time[most]},
		})
	}
	slices.SortFunc(calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Site, b.Site))
	})
	return calls
}

func (b *Builder) notes() []string {
	notes := []string{}
	var silent, unfinished []int
	onHost := map[launch.Host]int{}
	var fullest launch.Host
	for number, r := range b.ranks {
		onHost[r.host]++
		if onHost[r.host] > max(r.host.CPUs, onHost[fullest]) {
			fullest = r.host
		}
		if r.lived == 0 {
			silent = append(silent, number)
		} else if !r.finalized {
			unfinished = append(unfinished, number)
		}
	}
	if silent != nil {
		notes = append(notes, fmt.Sprintf("There are no figures for %s, which ended before a first report, or did not call gomca's Init.", rankList(silent)))
	}
	if unfinished != nil {
		notes = append(notes, fmt.Sprintf("The figures for %s end before Finalize. A rank that dies loses at most its last second.", rankList(unfinished)))
	}
	if fullest.Name != "" {
		notes = append(notes, fmt.Sprintf("%s has %d ranks on %s, so every time includes waiting for a CPU.",
			fullest.Name, onHost[fullest], plural(int64(fullest.CPUs), "CPU")))
	}
	return notes
}
