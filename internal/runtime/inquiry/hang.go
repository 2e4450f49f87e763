package inquiry

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gomca/gomca/internal/ranges"
)

// Rank is what the launcher knows of a rank.
type Rank struct {
	Host   string
	PID    int // 0 until it has started
	Answer *Answer
	Fate   string // why there is no answer, as "has exited"
}

const (
	maxGroups      = 20 // of like ranks
	maxOfKindShown = 4  // items of one kind, for one group
)

// Hang says what the ranks of a job wait for, and names a cycle if there is one.
func Hang(ranks []Rank) string {
	j := newJob(ranks)
	var text strings.Builder
	groups := j.groups()
	for _, g := range groups[:min(len(groups), maxGroups)] {
		fmt.Fprintf(&text, "  %s: %s\n", rankList(g.ranks), g.text)
	}
	if len(groups) > maxGroups {
		fmt.Fprintf(&text, "  and %d more kinds of rank\n", len(groups)-maxGroups)
	}
	if cycle := j.cycle(); cycle != nil {
		fmt.Fprintf(&text, "  A cycle of waits: %s.\n", CycleText(cycle))
	}
	return text.String()
}

// meeting is a collective, as all the ranks that are in it name it.
type meeting struct {
	kind       Kind
	name, comm string
	first      int
}

func meetingOf(item Item) meeting { return meeting{item.Kind, item.Name, item.Comm, item.First} }

type job struct {
	ranks  []Rank
	absent map[meeting][]int // the ranks that it waits for
}

// newJob finds who is absent from each collective. A rank in a tree knows only
// its neighbours, most of which wait for others in turn.
func newJob(ranks []Rank) *job {
	j := &job{ranks: ranks, absent: map[meeting][]int{}}
	present := map[meeting]map[int]bool{}
	for rank := range ranks {
		for _, item := range j.items(rank) {
			if m := meetingOf(item.Value); m.kind <= Finalize {
				if present[m] == nil {
					present[m] = map[int]bool{}
				}
				present[m][rank], j.absent[m] = true, append(j.absent[m], item.Value.Peer)
			}
		}
	}
	for m, needed := range j.absent {
		if m.kind == Finalize {
			needed = make([]int, len(ranks))
			for rank := range needed {
				needed[rank] = rank
			}
		}
		slices.Sort(needed)
		j.absent[m] = slices.DeleteFunc(slices.Compact(needed), func(rank int) bool { return rank == Any || present[m][rank] })
	}
	return j
}

func (j *job) items(rank int) []Counted[Item] {
	if rank < 0 || rank >= len(j.ranks) || j.ranks[rank].Answer == nil {
		return nil
	}
	return j.ranks[rank].Answer.Items
}

// needs returns the ranks that an item cannot end without.
func (j *job) needs(item Item) []int {
	if absent := j.absent[meetingOf(item)]; len(absent) > 0 {
		return absent
	}
	if item.Peer == Any {
		return nil
	}
	return []int{item.Peer}
}

type group struct {
	ranks []int
	text  string
}

// groups folds the ranks that have the same story. Of the rest, it folds those
// whose stories agree when each names its peers by their distance.
func (j *job) groups() []group {
	var all, lone []int
	for rank := range j.ranks {
		all = append(all, rank)
	}
	groups := slices.DeleteFunc(j.fold(all, false), func(g group) bool {
		if len(g.ranks) == 1 {
			lone = append(lone, g.ranks[0])
		}
		return len(g.ranks) == 1
	})
	for _, g := range j.fold(lone, true) {
		if len(g.ranks) > 2 {
			groups = append(groups, g)
		} else {
			groups = append(groups, j.fold(g.ranks, false)...)
		}
	}
	slices.SortFunc(groups, func(a, b group) int { return a.ranks[0] - b.ranks[0] })
	return groups
}

func (j *job) fold(ranks []int, relative bool) (groups []group) {
	places := map[string]int{}
	for _, rank := range ranks {
		text := strings.Join(j.story(rank, relative), "\n      ")
		if _, known := places[text]; !known {
			places[text], groups = len(groups), append(groups, group{text: text})
		}
		g := &groups[places[text]]
		g.ranks = append(g.ranks, rank)
	}
	return groups
}

// Stories gives the lines of each rank's story, and a cycle of waits if there is one.
func Stories(ranks []Rank) (stories [][]string, cycle []int) {
	j := newJob(ranks)
	for rank := range ranks {
		stories = append(stories, j.story(rank, false))
	}
	return stories, j.cycle()
}

// Printable keeps a name from the program from acting on a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// story says first where a rank is, and then what it waits for.
func (j *job) story(rank int, relative bool) []string {
	a := j.ranks[rank].Answer
	if a == nil {
		return []string{j.ranks[rank].Fate}
	}
	var calls, lines []string
	for _, call := range a.Calls {
		calls = append(calls, call.Value+times(call.Count, "goroutines"))
	}
	if a.Moving {
		calls = append(calls, "still communicating")
	}
	for _, plugin := range a.Stopped {
		lines = append(lines, "its plugin "+plugin+" is stopped")
	}
	more := a.More
	items := slices.Clone(a.Items)
	if relative { // so that a rank whose peers wrap round lists them as the others do
		for i := range items {
			if item := &items[i].Value; item.Kind > Finalize && item.Peer != Any {
				item.Peer = (item.Peer - rank + len(j.ranks)) % len(j.ranks)
			}
		}
		slices.SortStableFunc(items, func(a, b Counted[Item]) int { return compareItems(a.Value, b.Value) })
	}
	var shown [Held + 1]int
	for _, item := range items {
		line := j.line(item.Value, relative) + times(item.Count, "times")
		switch kind := min(item.Value.Kind, Held); {
		case slices.Contains(lines, line):
		case shown[kind] == maxOfKindShown:
			more += item.Count
		default:
			lines = append(lines, line)
			shown[kind]++
		}
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	lines = slices.Insert(lines, 0, strings.Join(calls, "; "))
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return lines
}

func times(count int, unit string) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" (%d %s)", count, unit)
}

// line words an item. If relative, the peer of a message is a distance upwards.
func (j *job) line(item Item, relative bool) string {
	peer, tag := fmt.Sprint("rank ", item.Peer), fmt.Sprint("tag ", item.Tag)
	switch size := len(j.ranks); {
	case item.Peer == Any:
		peer = "any rank"
	case relative && item.Peer > size/2:
		peer = fmt.Sprintf("rank r%+d", item.Peer-size)
	case relative:
		peer = fmt.Sprintf("rank r%+d", item.Peer)
	}
	if item.Tag == Any {
		tag = "any tag"
	}
	verb, envelope := "has begun", fmt.Sprintf("%s with %s on %s", peer, tag, item.Comm)
	if item.Awaited {
		verb = "waits"
	}
	switch item.Kind {
	case Collective, Finalize:
		return j.meetingLine(item)
	case Receive:
		return verb + " to receive from " + envelope
	case Probe:
		if !item.Awaited {
			return "probes in vain for a message from " + envelope
		}
		return verb + " to probe a message from " + envelope
	case Send:
		return fmt.Sprintf("%s to send %d bytes to %s", verb, item.Bytes, envelope)
	case Memory:
		return "waits until " + item.Name
	}
	return fmt.Sprintf("holds an unmatched message of %d bytes from %s", item.Bytes, envelope)
}

func (j *job) meetingLine(item Item) string {
	what, needed := item.Name+" on "+item.Comm, "the others"
	if item.Kind == Finalize {
		what = "Finalize"
	}
	if ranks := j.needs(item); ranks != nil {
		needed = rankList(ranks)
	}
	if item.Awaited {
		return fmt.Sprintf("waits for %s in %s", needed, what)
	}
	return fmt.Sprintf("has begun %s, which needs %s", what, needed)
}

func rankList(ranks []int) string { return fmt.Sprintf("%.200s", ranges.Ranks(ranks)) }
