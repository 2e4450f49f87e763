package shmem

import "github.com/gomca/gomca/internal/objects/oshmem"

// Lock is held by one goroutine of one PE at a time. PEs get it in the order of
// their asking.
type Lock struct{ core oshmem.Lock }

// LockAt returns the lock that lives in an element, which must be zero on every
// PE at first, and used for nothing else.
func LockAt(s Symmetric[int64], offset int) Lock {
	return Lock{oshmem.Lock{Block: s.block, Index: offset}}
}

// Lock waits for the lock, and takes it.
func (l Lock) Lock() error { return l.core.Set() }

// TryLock takes the lock if it is free, and reports whether it did.
func (l Lock) TryLock() (bool, error) { return l.core.Try() }

// Unlock completes the operations of the default context, and releases the lock.
func (l Lock) Unlock() error { return l.core.Clear() }
