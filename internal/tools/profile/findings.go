package profile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/ranges"
)

// Finding is something that has cost the job time.
type Finding struct {
	Kind    Kind    `json:"kind"`
	Text    string  `json:"text"`
	Advice  string  `json:"advice"`
	Ranks   []int   `json:"ranks,omitempty"` // that cause it, if a few do
	Call    string  `json:"call,omitempty"`
	Site    string  `json:"site,omitempty"`
	Seconds float64 `json:"seconds"` // summed over the ranks. Two findings may count the same seconds.
}

// Kind is a kind of finding.
type Kind string

// The kinds.
const (
	LateArrival  Kind = "late-arrival"  // at a collective
	LateSender   Kind = "late-sender"   // receives wait
	LateReceiver Kind = "late-receiver" // sends wait
	UnevenWork   Kind = "uneven-work"
	HotSpot      Kind = "hot-spot" // one rank takes most of the traffic
	ShortCalls   Kind = "short-calls"
	CostlyCall   Kind = "costly-call"
)

const (
	maxFindings = 6
	leastShare  = 0.03 // of the job's time, that a finding must cost
	leastCost   = 0.01 // the same, in seconds for each rank
)

func findings(p *Profile, sites map[siteName]*site) []Finding {
	all := []Finding{p.unevenWork(), p.hotSpot()}
	for _, s := range sites {
		waits := []Finding{p.lateArrival(s), p.lateSender(s), p.lateReceiver(s)}
		all = append(all, waits...)
		if waits[0].Seconds+waits[1].Seconds+waits[2].Seconds < s.time.sum()/2 {
			all = append(all, costlyCall(s))
		}
	}
	least := max(leastShare*p.Total.Sum(), leastCost*float64(len(p.Ranks)))
	all = slices.DeleteFunc(all, func(f Finding) bool { return f.Seconds <= least })
	slices.SortFunc(all, func(a, b Finding) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Text, b.Text)) })
	return all[:min(len(all), maxFindings)]
}

func (s *site) finding(kind Kind, seconds float64) Finding {
	// A sample of the collectives may overstate.
	return Finding{Kind: kind, Call: s.call, Site: s.place, Seconds: min(seconds, s.time.sum())}
}

func (p *Profile) lateArrival(s *site) Finding {
	if s.caused == nil {
		return Finding{}
	}
	f := s.finding(LateArrival, s.caused.sum())
	f.Ranks = s.caused.culprits(len(p.Ranks))
	if f.Ranks == nil {
		f.Text = fmt.Sprintf("Ranks wait for each other at the %v, and take turns to arrive last.", s)
		f.Advice = "The work between collectives varies from step to step, or other programs take the CPUs."
		return f
	}
	which := ""
	if s.last.sum() > 1 {
		which = percent(s.last.of(f.Ranks)/s.last.sum()) + " of "
	}
	f.Text = fmt.Sprintf("%s last at %sthe %v.", p.subject(f.Ranks, "arrives", "arrive"), which, s)
	f.Advice = "The others wait there. Look at what comes before this call."
	return f
}

func (p *Profile) lateSender(s *site) Finding {
	if s.receiving.peers == nil {
		return Finding{}
	}
	f := s.finding(LateSender, s.receiving.peers.sum())
	f.Ranks = s.receiving.peers.culprits(len(p.Ranks))
	f.Text = fmt.Sprintf("%s for messages from %s in %v.", p.subject(s.receiving.waiters.leaders(), "waits", "wait"), peers(f.Ranks), s)
	f.Advice = "The messages are sent late, or are long. Send sooner, or compute while they travel."
	return f
}

func (p *Profile) lateReceiver(s *site) Finding {
	if s.sending.peers == nil {
		return Finding{}
	}
	f := s.finding(LateReceiver, s.sending.peers.sum())
	f.Ranks = s.sending.peers.culprits(len(p.Ranks))
	f.Text = fmt.Sprintf("%s for %s to receive in %v.", p.subject(s.sending.waiters.leaders(), "waits", "wait"), peers(f.Ranks), s)
	f.Advice = "A long message waits for its receive. Post that sooner, or compute while it travels."
	return f
}

func peers(culprits []int) string {
	if culprits == nil {
		return "other ranks"
	}
	return rankList(culprits)
}

// rankList gives only the first few of a long list.
func rankList(ranks []int) string {
	const longest = 40
	if words := ranges.Ranks(ranks); len(words) <= longest {
		return words
	}
	return fmt.Sprintf("%s and %d more", ranges.Ranks(ranks[:3]), len(ranks)-3)
}

const (
	shortCall = 20e-6 // the mean seconds of calls that cost by their number
	manyCalls = 1000
)

func costlyCall(s *site) Finding {
	f := s.finding(CostlyCall, s.time.sum())
	mean := f.Seconds / float64(max(s.calls, 1))
	f.Text = fmt.Sprintf("%v takes %s on average, in %s.", s, duration(mean), plural(s.calls, "call"))
	if s.bytes > 0 {
		f.Advice = fmt.Sprintf("A call moves %s on average.", byteSize(s.bytes/max(s.calls, 1)))
	}
	if mean < shortCall && s.calls >= manyCalls {
		f.Kind = ShortCalls
		f.Text = fmt.Sprintf("%v is called %s times, for %s each.", s, count(s.calls), duration(mean))
		f.Advice = "Fewer calls, each with more to do, would cost less. Profiling itself adds to the time of short calls."
	}
	return f
}

// unevenWork costs the time for which the ranks fall short of the one that computes longest.
func (p *Profile) unevenWork() Finding {
	computing := byRank{}
	for _, r := range p.Ranks {
		if r.Sum() > 0 {
			computing[r.Rank] = r.Computing
		}
	}
	if len(computing) < 2 {
		return Finding{}
	}
	ranks := computing.falling()
	most, mean := computing[ranks[0]], computing.sum()/float64(len(ranks))
	n := slices.IndexFunc(ranks, func(rank int) bool { return computing[rank] < (most+mean)/2 })
	if n < 1 || most < 1.1*mean {
		return Finding{}
	}
	heavy, light := slices.Sorted(slices.Values(ranks[:n])), ranks[n:]
	return Finding{
		Kind: UnevenWork, Ranks: heavy, Seconds: (most - mean) * float64(len(ranks)),
		Text: fmt.Sprintf("%s for %s, against %s for the rest.", p.subject(heavy, "computes", "compute"),
			duration(computing.of(heavy)/float64(len(heavy))), duration(computing.of(light)/float64(len(light)))),
		Advice: fmt.Sprintf("With the work spread evenly the job could end up to %s sooner.", duration(most-mean)),
	}
}

// hotSpot costs the time of the calls that move data, in proportion to the traffic.
func (p *Profile) hotSpot() Finding {
	var received byRank
	senders := map[int]int{}
	for _, link := range p.Traffic {
		if link.From != link.To {
			received.add(link.To, float64(link.Bytes))
			senders[link.To]++
		}
	}
	const leastBytes, leastSenders, leastPart = 1 << 20, 3, 0.6
	if received.sum() < leastBytes {
		return Finding{}
	}
	target := received.falling()[0]
	part := received[target] / received.sum()
	if part < leastPart || senders[target] < leastSenders {
		return Finding{}
	}
	moving := 0.0
	for _, call := range p.Calls {
		if call.Bytes > 0 {
			moving += call.Seconds
		}
	}
	return Finding{
		Kind: HotSpot, Ranks: []int{target}, Seconds: part * moving,
		Text:   fmt.Sprintf("Rank %d is the target of %s of all bytes, from %d ranks.", target, percent(part), senders[target]),
		Advice: "One rank serves the others in turn. Spread the data, or use a collective.",
	}
}

// subject begins a sentence about some ranks, and names their host if they are all of one among several.
func (p *Profile) subject(ranks []int, singular, plural string) string {
	if len(ranks) == len(p.Ranks) && len(ranks) > 1 {
		return "All ranks " + plural
	}
	words, verb := "R"+rankList(ranks)[1:], plural
	if len(ranks) == 1 {
		verb = singular
	}
	var onHost []int
	for _, r := range p.Ranks {
		if r.Host == p.Ranks[ranks[0]].Host {
			onHost = append(onHost, r.Rank)
		}
	}
	if slices.Equal(onHost, ranks) && len(ranks) < len(p.Ranks) {
		words += " (on " + p.Ranks[ranks[0]].Host + ")"
	}
	return words + " " + verb
}
