// Package info has MPI's info objects: hints, as pairs of strings.
package info

import (
	"slices"
	"sync"
)

// Entry is one hint.
type Entry struct{ Key, Value string }

// Info is a set of hints, which any goroutine may use. The zero value is empty,
// and a nil one can be read as if it were.
type Info struct {
	mu      sync.Mutex
	entries []Entry
	index   map[string]int // of each key in entries
}

// New returns an info object with those entries.
func New(entries ...Entry) *Info {
	in := new(Info)
	for _, e := range entries {
		in.Set(e.Key, e.Value)
	}
	return in
}

// Set gives a key its value. A new key comes last.
func (in *Info) Set(key, value string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if i, found := in.index[key]; found {
		in.entries[i].Value = value
		return
	}
	if in.index == nil {
		in.index = map[string]int{}
	}
	in.index[key] = len(in.entries)
	in.entries = append(in.entries, Entry{key, value})
}

// Delete removes a key, and reports whether it was there. The last key takes its
// number, as MPI allows, so that the time does not grow with the size.
func (in *Info) Delete(key string) (found bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	i, found := in.index[key]
	if !found {
		return false
	}
	last := len(in.entries) - 1
	in.entries[i] = in.entries[last]
	in.index[in.entries[i].Key] = i
	in.entries = in.entries[:last]
	delete(in.index, key)
	return true
}

// Get returns the value of a key.
func (in *Info) Get(key string) (value string, found bool) {
	if in == nil {
		return "", false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	i, found := in.index[key]
	if !found {
		return "", false
	}
	return in.entries[i].Value, true
}

// Len is the number of keys.
func (in *Info) Len() int {
	if in == nil {
		return 0
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.entries)
}

// Nth returns the key of that number, which holds until the next Delete.
func (in *Info) Nth(n int) (key string, found bool) {
	if in == nil {
		return "", false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if n < 0 || n >= len(in.entries) {
		return "", false
	}
	return in.entries[n].Key, true
}

// All returns a copy of the entries.
func (in *Info) All() []Entry {
	if in == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.entries)
}
