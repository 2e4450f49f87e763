package cabi

import (
	"math"

	"github.com/gomca/gomca/internal/runtime/core"
)

// requestState is how far a request has come, as a direct call sees it.
type requestState uint8

const (
	needsGoroutine requestState = iota // it has failed, or is invalid or generalized
	unfinished
	inactive // or null
	ended    // without an error
)

// stateOf does not poll. If wait is set, it waits for a few microseconds.
func stateOf(h handle, wait bool) (*request, requestState) {
	if h == sentRequest {
		return nil, ended
	}
	r := requests.find(h)
	switch {
	case r == nil && h != mpiRequestNull, r != nil && r.general != nil:
		return nil, needsGoroutine
	case r.idle():
		return nil, inactive
	case wait && r.active.WaitDirect():
		return r, ended
	}
	done, ok := r.active.TestDirect()
	switch {
	case !ok:
		return nil, needsGoroutine
	case done:
		return r, ended
	}
	return r, unfinished
}

// finish is the rest of wait, for a request that is inactive or has ended.
func (r *request) finish(state requestState, ref *handle, s *status) {
	switch {
	case state == inactive:
		s.clear()
	case r == nil:
		_ = s.take(emptyStatus, nil)
		*ref = mpiRequestNull
	default:
		if s != nil {
			_ = s.take(r.active.StatusDirect(), nil)
		}
		r.active.ReleaseDirect()
		r.active = core.Request{}
		if r.persistent == nil {
			r.subject = nil
			requests.vacate(*ref)
			*ref = mpiRequestNull
		}
	}
}

func tryWait(ref *handle, s *status) bool {
	r, state := stateOf(*ref, true)
	if state < inactive {
		return false
	}
	r.finish(state, ref, s)
	return true
}

func tryTest(ref *handle, flag *int32, s *status) bool {
	r, state := stateOf(*ref, false)
	if state == unfinished {
		work, ok := directEngine.TryPollDirect()
		if !ok {
			return false
		}
		if work > 0 {
			r, state = stateOf(*ref, false)
		}
	}
	*flag = truth(state >= inactive)
	if state >= inactive {
		r.finish(state, ref, s)
	}
	return state != needsGoroutine
}

// refs returns nil for a list that is wrong, or empty.
func (l requestList) refs() []handle {
	if l.count <= 0 || l.count > math.MaxInt32 || address(l.handles).null() {
		return nil
	}
	return array[handle](address(l.handles), l.count)
}

// leastState is that of the request which has come least far.
func leastState(refs []handle, wait bool) requestState {
	least := ended
	for _, h := range refs {
		_, state := stateOf(h, wait && least > unfinished)
		least = min(least, state)
	}
	return least
}

// finishAll stops at a request that it cannot finish.
func finishAll(refs []handle, all statuses) bool {
	for i, h := range refs {
		if h == sentRequest && all.ignored() {
			refs[i] = mpiRequestNull
		} else if !tryWait(&refs[i], all.at(i)) {
			return false
		}
	}
	return true
}

func tryWaitall(l requestList, all statuses) bool {
	refs := l.refs()
	for _, h := range refs {
		if h != sentRequest && isNoRequest(h) {
			return false // the count may be wrong too
		}
	}
	if refs == nil {
		return false
	}
	// Most often the last ends last, and a wait for it takes all in one go.
	if _, state := stateOf(refs[len(refs)-1], true); state < inactive {
		return false
	}
	// Waitall takes a finished request for a null one, and would clear its status.
	return (all.ignored() || leastState(refs, true) >= inactive) && finishAll(refs, all)
}

func tryTestall(l requestList, flag *int32, all statuses) bool {
	refs := l.refs()
	if refs == nil {
		return false
	}
	state := leastState(refs, false)
	if state == unfinished {
		work, ok := directEngine.TryPollDirect()
		if !ok {
			return false
		}
		if work > 0 {
			state = leastState(refs, false)
		}
	}
	*flag = truth(state >= inactive)
	return state == unfinished || state >= inactive && finishAll(refs, all)
}

// finishAny finishes the first request that has ended. It returns ended if it has,
// and unfinished if it may yet.
func finishAny(refs []handle, index *int32, s *status) requestState {
	first, outcome := -1, needsGoroutine
	for i, h := range refs {
		switch _, state := stateOf(h, false); {
		case state == needsGoroutine:
			return state
		case state == unfinished:
			outcome = state
		case state == ended && first < 0:
			first = i
		}
	}
	if first < 0 {
		return outcome
	}
	*index = int32(first)
	tryWait(&refs[first], s)
	return ended
}

func tryTestany(l requestList, index, flag *int32, s *status) bool {
	refs := l.refs()
	state := finishAny(refs, index, s)
	if state == unfinished {
		work, ok := directEngine.TryPollDirect()
		if !ok {
			return false
		}
		if work > 0 {
			state = finishAny(refs, index, s)
		}
	}
	if state == unfinished {
		*index = mpiUndefined
	}
	*flag = truth(state == ended)
	return state != needsGoroutine
}

func tryWaitany(l requestList, index *int32, s *status) bool {
	refs := l.refs()
	state := finishAny(refs, index, s)
	for looks := 0; state == unfinished && looks < maxLooks && directEngine.AwaitWorkDirect(); looks += len(refs) {
		state = finishAny(refs, index, s)
	}
	return state == ended
}
