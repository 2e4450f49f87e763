// Package procs is the table of the processes that a rank knows.
//
// A peer is a place in that table, and is what envelopes, groups and endpoints hold.
// The rank's own job comes first, in rank order, so that there a peer is a rank of
// the world. Processes of other jobs follow as they become known. Their peers differ
// from one table to the next: only a [Name] means the same to every process.
package procs

import (
	"slices"
	"sync"
)

// Name is what a process is known by everywhere.
type Name struct {
	Job  string
	Rank int // in the world of that job
}

// Proc is a process.
type Proc struct {
	Name
	Host string // any bytes, the same for processes that can share memory
}

// Table only grows, so a peer stays valid. Any goroutine may use it, and its zero
// value is empty.
type Table struct {
	mu          sync.RWMutex
	runs        []run
	hosts       []int
	hostNumbers map[string]int
}

// run is consecutive peers that are consecutive ranks of one job. A whole job is one
// run, so that a name costs nothing for each peer.
type run struct {
	first  Name
	peer   int
	length int
}

// Add appends a process that is not in the table, and returns its peer.
func (t *Table) Add(p Proc) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	peer := len(t.hosts)
	if last := len(t.runs) - 1; last >= 0 && t.runs[last].name(peer) == p.Name {
		t.runs[last].length++
	} else {
		t.runs = append(t.runs, run{first: p.Name, peer: peer, length: 1})
	}
	if t.hostNumbers == nil {
		t.hostNumbers = map[string]int{}
	}
	if _, known := t.hostNumbers[p.Host]; !known {
		t.hostNumbers[p.Host] = len(t.hostNumbers)
	}
	t.hosts = append(t.hosts, t.hostNumbers[p.Host])
	return peer
}

func (r run) name(peer int) Name { return Name{r.first.Job, r.first.Rank + peer - r.peer} }

// Len is the number of processes.
func (t *Table) Len() int { return len(t.Hosts()) }

// Name names a peer.
func (t *Table) Name(peer int) Name {
	t.mu.RLock()
	defer t.mu.RUnlock()
	i, found := slices.BinarySearchFunc(t.runs, peer, func(r run, peer int) int { return r.peer - peer })
	if !found {
		i--
	}
	return t.runs[i].name(peer)
}

// Find returns the peer of a process, if it is in the table.
func (t *Table) Find(name Name) (peer int, found bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, r := range t.runs {
		if offset := name.Rank - r.first.Rank; name.Job == r.first.Job && offset >= 0 && offset < r.length {
			return r.peer + offset, true
		}
	}
	return 0, false
}

// Hosts numbers the host of each peer so far, from 0 in the order of their first
// peers. The caller may keep the slice, and must not change it.
func (t *Table) Hosts() []int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.Clip(t.hosts)
}
