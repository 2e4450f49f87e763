// Package attr has MPI's attributes: values that a program caches on an object,
// under keys whose callbacks run when the object is duplicated or freed.
//
// O is the type of the objects, and V that of the values. Everything may be used
// from any goroutine, and no lock is held during a callback, which may call back.
package attr

import (
	"container/list"
	"sync"
)

// mu guards every key and set, which are seldom used.
var mu sync.Mutex

// Key names an attribute. Any of its functions may be nil.
type Key[O, V any] struct {
	// Copy gives the value for a duplicate of owner, if that is to have one.
	Copy func(owner O, value V) (copied V, keep bool, err error)
	// Delete runs before a value goes, and keeps it by failing.
	Delete func(owner O, value V) error
	// Released runs once the key has been freed and no attribute uses it. It must not use this package.
	Released func()

	uses  int
	freed bool
}

// Free says that the program has done with the key. Its attributes live on.
func (k *Key[O, V]) Free() {
	mu.Lock()
	defer mu.Unlock()
	k.freed = true
	k.count(0)
}

func (k *Key[O, V]) count(change int) {
	k.uses += change
	if k.uses == 0 && k.freed && k.Released != nil {
		k.Released()
	}
}

// Set is the attributes of one object. The zero value is empty.
type Set[O, V any] struct {
	byKey map[*Key[O, V]]*list.Element
	byAge *list.List // of attribute, the oldest first
}

type attribute[O, V any] struct {
	key   *Key[O, V]
	value V
}

// Get returns the value under a key.
func (s *Set[O, V]) Get(key *Key[O, V]) (value V, found bool) {
	mu.Lock()
	defer mu.Unlock()
	element, found := s.byKey[key]
	if !found {
		return value, false
	}
	return element.Value.(attribute[O, V]).value, true
}

// Put deletes the value under a key, if there is one, and stores another.
func (s *Set[O, V]) Put(owner O, key *Key[O, V], value V) error {
	if err := s.askToDelete(owner, key); err != nil {
		return err
	}
	s.store(key, value)
	return nil
}

// Delete removes the value under a key, if there is one.
func (s *Set[O, V]) Delete(owner O, key *Key[O, V]) error {
	if err := s.askToDelete(owner, key); err != nil {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	s.remove(key)
	return nil
}

// Clear deletes every attribute, the newest first, up to the first that refuses.
func (s *Set[O, V]) Clear(owner O) error {
	for {
		left := s.all() // a callback may have added more
		if len(left) == 0 {
			return nil
		}
		for i := len(left) - 1; i >= 0; i-- {
			if err := s.Delete(owner, left[i].key); err != nil {
				return err
			}
		}
	}
}

// CopyTo gives a duplicate of owner the attributes that their keys want copied.
func (s *Set[O, V]) CopyTo(owner O, duplicate *Set[O, V]) error {
	for _, a := range s.all() {
		if a.key.Copy == nil {
			continue
		}
		value, keep, err := a.key.Copy(owner, a.value)
		if err != nil {
			return err
		}
		if keep {
			duplicate.store(a.key, value)
		}
	}
	return nil
}

func (s *Set[O, V]) askToDelete(owner O, key *Key[O, V]) error {
	value, found := s.Get(key)
	if !found || key.Delete == nil {
		return nil
	}
	return key.Delete(owner, value)
}

func (s *Set[O, V]) store(key *Key[O, V], value V) {
	mu.Lock()
	defer mu.Unlock()
	if s.byKey == nil {
		s.byKey, s.byAge = map[*Key[O, V]]*list.Element{}, list.New()
	}
	key.count(1) // first, so that replacing its last use does not release the key
	s.remove(key)
	s.byKey[key] = s.byAge.PushBack(attribute[O, V]{key, value})
}

func (s *Set[O, V]) remove(key *Key[O, V]) {
	if element, found := s.byKey[key]; found {
		delete(s.byKey, key)
		s.byAge.Remove(element)
		key.count(-1)
	}
}

func (s *Set[O, V]) all() (attributes []attribute[O, V]) {
	mu.Lock()
	defer mu.Unlock()
	if s.byAge == nil {
		return nil
	}
	for element := s.byAge.Front(); element != nil; element = element.Next() {
		attributes = append(attributes, element.Value.(attribute[O, V]))
	}
	return attributes
}
