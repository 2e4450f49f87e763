package cabi

import (
	"context"
	"slices"
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

type requestList struct {
	count   int
	handles handleList
}

// manner is how a call treats a list of requests.
type manner uint8

const (
	waiting manner = iota
	taking         // those that have ended
	peeking
)

// batch is a list of requests as the core takes it.
type batch struct {
	refs    []handle
	objects []*request // nil for a null one
	active  []core.Request
	indices []int
	subject *object // of them all, if uniform
	uniform bool    // they have one subject, which a generalized request lacks
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func isNoRequest(h handle) bool { return h != mpiRequestNull && requests.find(h) == nil }

// open is undone by putting the batch back in the pool.
func (l requestList) open() (b *batch, err error) {
	b = batches.Get().(*batch)
	b.refs, err = l.handles.first(l.count)
	if err != nil {
		return nil, err
	}
	if l.count > min(cap(b.objects), cap(b.active)) { // a wild count must not be allocated for
		if i := slices.IndexFunc(b.refs, isNoRequest); i >= 0 {
			return nil, requestKind.invalid(b.refs[i])
		}
	}
	objects, active := slices.Grow(b.objects[:0], l.count)[:l.count], slices.Grow(b.active[:0], l.count)[:l.count]
	b.objects, b.active, b.subject, b.uniform = objects, active, nil, true
	for i, h := range b.refs {
		r := requests.find(h)
		objects[i] = r
		switch {
		case r != nil:
			active[i] = r.active
		case h == mpiRequestNull:
			active[i] = core.Request{}
			continue
		default:
			return nil, requestKind.invalid(h)
		}
		if (r.subject != b.subject || r.subject == nil) && h != sentRequest {
			b.uniform, b.subject = b.uniform && r.subject != nil && b.subject == nil, r.subject
		}
	}
	return b, nil
}

func (b *batch) settle(how manner, i int, s *status) error {
	if how == peeking {
		return requestGetStatus(b.refs[i], new(int32), s)
	}
	return wait(&b.refs[i], s)
}

// settleEach fills in n statuses. Their error fields are set only if a request has failed.
func (b *batch) settleEach(how manner, n int, index func(int) int, all statuses) (first error) {
	for i := range n {
		err := b.settle(how, index(i), all.at(i))
		if err != nil && first == nil {
			first = inStatus(err)
			for earlier := range i {
				all.at(earlier).setError(nil)
			}
		}
		if first != nil {
			all.at(i).setError(err)
		}
	}
	return first
}

func inStatus(err error) error {
	return base.Blamed(err).Blame(errclass.InStatus.Errorf("%v", err))
}

func itself(i int) int { return i }

func waitall(l requestList, all statuses) error {
	b, err := l.open()
	if err != nil {
		return err
	}
	defer batches.Put(b)
	if !b.uniform || !all.ignored() {
		return b.settleEach(waiting, l.count, itself, all)
	}
	err = core.WaitAll(b.active, nil)
	if err != nil {
		err = inStatus(b.subject.Blame(err))
	}
	for i, r := range b.objects {
		if !r.idle() && (err == nil || !r.active.Pending()) { // it is idle also if listed twice
			_ = r.retire(&b.refs[i]) // only a generalized request can fail
		}
	}
	return err
}

func testall(how manner, l requestList, flag *int32, all statuses) error {
	b, err := l.open()
	if err != nil {
		return err
	}
	defer batches.Put(b)
	*flag = truth(core.PollAll(b.active))
	if *flag == 0 {
		return nil
	}
	return b.settleEach(how, l.count, itself, all)
}

// find leaves in b.indices at most that many requests that have ended. It reports false if none is active.
func (b *batch) find(how manner, most int) (active bool) {
	b.indices = slices.Grow(b.indices[:0], most)[:most]
	var n int
	if how == waiting {
		n, _ = core.AwaitSome(context.Background(), b.active, b.indices) // it fails only with its context
	} else {
		n = core.PollSome(b.active, b.indices)
	}
	b.indices = b.indices[:max(n, 0)]
	return n >= 0
}

func findAny(how manner, l requestList, index, flag *int32, s *status) error {
	b, err := l.open()
	if err != nil {
		return err
	}
	defer batches.Put(b)
	active := b.find(how, 1)
	*index = mpiUndefined
	if flag != nil {
		*flag = truth(!active || len(b.indices) > 0)
	}
	if !active {
		s.clear()
	}
	if len(b.indices) == 0 {
		return nil
	}
	*index = int32(b.indices[0])
	return b.settle(how, b.indices[0], s)
}

func findSome(how manner, l requestList, count *int32, indices list, all statuses) error {
	b, err := l.open()
	if err != nil {
		return err
	}
	defer batches.Put(b)
	if !b.find(how, l.count) {
		*count = mpiUndefined
		return nil
	}
	*count = int32(len(b.indices))
	if err := indices.store(b.indices, l.count); err != nil {
		return err
	}
	return b.settleEach(how, len(b.indices), func(i int) int { return b.indices[i] }, all)
}

func startall(l requestList) error {
	refs, err := l.handles.first(l.count)
	for i := 0; i < len(refs) && err == nil; i++ {
		err = start(&refs[i])
	}
	return err
}
