// Package clib loads a C library when a component opens, and not when its
// program starts: a library may take hundreds of milliseconds to load, and takes
// over signals unless the environment tells it not to.
package clib

import (
	"bytes"
	"errors"
	"sync"

	"github.com/gomca/gomca/mca"
)

// Library is loaded once for the process.
type Library struct {
	Key mca.Key // of a failure
	// Open calls load_library of clib.h.
	Open func(path string, why []byte) (ok bool)

	mu     sync.Mutex
	loaded bool
}

// Load loads the library from path, unless it has been loaded.
func (l *Library) Load(path string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	why := make([]byte, 1024)
	l.loaded = l.loaded || l.Open(path, why)
	if !l.loaded {
		return l.Key.Errorf("%s: install the library, or give its path in the component's parameter \"library\"", bytes.TrimRight(why, "\x00"))
	}
	return nil
}

// Refusal is what Open returns for err: a component that was not asked for only declines.
func Refusal(env mca.Env, err error) error {
	if env.Requested || err == nil || errors.Is(err, mca.ErrUnavailable) {
		return err
	}
	return mca.Unavailable(err)
}
