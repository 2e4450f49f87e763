package device

import "unsafe"

// These do for a device in Go what record.h does for one in C.

// Post offers the submitted records to post: the receives in order, and then the
// sends in order. When post returns false, that record and those behind it in
// its list stay for the next Step. A record that post takes is the device's until
// it calls Finish, which it may do at once.
func (b *Batch) Post(post func(*Record) (taken bool)) {
	b.postList(&b.receives, post)
	b.postList(&b.sends, post)
}

func (b *Batch) postList(list **Record, post func(*Record) bool) {
	for r := *list; r != nil; r = *list {
		next := r.next // Finish changes it
		if !post(r) {
			return
		}
		if r.Kind < Peek {
			b.work++
		}
		*list = next
	}
}

// Finish ends an operation. Call it only from the device's Step or Cancel.
func (r *Record) Finish(outcome Outcome) {
	b := r.batch
	r.Outcome, r.next = outcome, nil
	if b.firstDone == nil {
		b.firstDone = r
	} else {
		b.lastDone.next = r
	}
	b.lastDone = r
	if outcome != NoMessage {
		b.work++
	}
}

// Bytes is the memory that the operation reads or writes. It is valid until Finish.
func (r *Record) Bytes() []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&r.data)), r.Length)
}
