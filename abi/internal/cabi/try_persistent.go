package cabi

func tryStart(ref *handle) bool {
	r := requests.find(*ref)
	if r == nil {
		return false
	}
	started, ok := r.persistent.StartDirect()
	if ok {
		r.active = started
	}
	return ok
}

func tryPready(partition int, h handle) bool {
	r := requests.find(h)
	if r == nil {
		return false
	}
	p := r.persistent.Partitioned()
	return p != nil && p.ReadyDirect(partition)
}
