package cabi

import "github.com/gomca/gomca/internal/runtime/core"

// readyComm is commOf, with nil in place of an error.
func readyComm(h handle) *communicator {
	if c := comms.find(h); c != nil && c.Comm != nil {
		return c
	}
	return nil
}

// plainOrEmpty is plain, which also takes a null pointer to no items.
func (d data) plainOrEmpty() ([]byte, bool) {
	if d.count == 0 && d.at == 0 {
		return nil, d.datatype-firstType < handle(len(plainSizes)) && plainSizes[d.datatype-firstType] != 0
	}
	return d.plain()
}

// coreTag is receiveTag, with a tag that the core refuses in place of an error.
func coreTag(tag int) int {
	switch {
	case tag >= 0:
		return tag
	case tag == mpiAnyTag:
		return core.AnyTag
	}
	return core.AnyTag - 1
}

func trySend(d data, dest, tag int, comm handle) bool {
	bytes, ok := d.plainOrEmpty()
	c := readyComm(comm)
	return ok && c != nil && c.p2p.SendDirect(bytes, dest, tag)
}

func tryIsend(d data, dest, tag int, comm handle, out *handle) bool {
	sent := trySend(d, dest, tag, comm)
	if sent {
		*out = sentRequest
	}
	return sent
}

func tryRecv(d data, source, tag int, comm handle, s *status) bool {
	bytes, ok := d.plainOrEmpty()
	c := readyComm(comm)
	if !ok || c == nil {
		return false
	}
	got, ok := c.p2p.RecvDirect(bytes, source, coreTag(tag))
	if ok {
		_ = s.take(got, nil)
	}
	return ok
}

func tryIrecv(d data, source, tag int, comm handle, out *handle) bool {
	bytes, ok := d.plainOrEmpty()
	c := readyComm(comm)
	if !ok || c == nil || len(requests.spare) == 0 {
		return false
	}
	r := slotOf(*requests.slots.Load(), requests.spare[len(requests.spare)-1]).object
	if r == nil {
		return false
	}
	r.active, ok = c.p2p.IrecvDirect(bytes, source, coreTag(tag))
	if ok {
		r.subject = &c.object
		*out = requests.occupySpare().handle
	}
	return ok
}

// trySendrecv leaves MPI_PROC_NULL as the destination once it has sent.
func trySendrecv(out data, dest *uintptr, sendTag int, in data, source, recvTag int, comm handle, s *status) bool {
	_, ok := in.plainOrEmpty()
	c := readyComm(comm)
	if c != nil && out.at == in.at && c.p2p.ResumesDirect() {
		return false // MPI_Sendrecv_replace works on a copy
	}
	if !ok || c == nil || !c.p2p.ReceivesDirect(source, coreTag(recvTag)) || !trySend(out, int(*dest), sendTag, comm) {
		return false
	}
	nobody := mpiProcNull
	*dest = uintptr(nobody)
	return tryRecv(in, source, recvTag, comm, s)
}

func tryIprobe(source, tag int, comm handle, flag *int32, s *status) bool {
	c := readyComm(comm)
	if c == nil {
		return false
	}
	if _, ok := directEngine.TryPollDirect(); !ok {
		return false
	}
	found, ok := c.probeDirect(source, tag, s)
	*flag = truth(found)
	return ok
}

func (c *communicator) probeDirect(source, tag int, s *status) (found, ok bool) {
	got, found, ok := c.p2p.ProbeDirect(source, coreTag(tag))
	if found {
		_ = s.take(got, nil)
	}
	return found, ok
}

// maxLooks bounds a direct call that waits by looking again and again.
const maxLooks = 128

func tryProbe(source, tag int, comm handle, s *status) bool {
	c := readyComm(comm)
	if c == nil {
		return false
	}
	found, ok := c.probeDirect(source, tag, s)
	for looks := 0; ok && !found && looks < maxLooks && directEngine.AwaitWorkDirect(); looks++ {
		found, ok = c.probeDirect(source, tag, s)
	}
	return found
}
