package cabi

import (
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
)

// status is MPI_Status. A nil one is MPI_STATUS_IGNORE.
type status [8]int32

const (
	sourceField = iota
	tagField
	errorField
	cancelledField
	lowBytesField
	highBytesField
)

var emptyStatus = core.Status{Source: core.AnySource, Tag: core.AnyTag}

// take stores the outcome of a call that counted in bytes, and passes on its error.
func (s *status) take(got core.Status, err error) error {
	if s != nil {
		if got.Tag == core.AnyTag {
			got.Tag = mpiAnyTag
		}
		s[sourceField], s[tagField], s[cancelledField] = int32(got.Source), int32(got.Tag), truth(got.Cancelled)
		s.setBytes(got.Count)
	}
	return err
}

// clear makes it the empty status.
func (s *status) clear() {
	if s != nil {
		_ = s.take(emptyStatus, nil)
		s[errorField] = mpiSuccess
	}
}

func (s *status) setError(err error) {
	if s != nil {
		s[errorField] = int32(errclass.Of(err))
	}
}

func (s *status) bytes() int { return int(s[highBytesField])<<32 | int(uint32(s[lowBytesField])) }

func (s *status) setBytes(n int) { s[lowBytesField], s[highBytesField] = int32(n), int32(n>>32) }

// statuses is an array of them, or MPI_STATUSES_IGNORE.
type statuses address

func (all statuses) ignored() bool { return address(all).null() }

func (all statuses) at(i int) *status {
	if all.ignored() {
		return nil
	}
	return &array[status](address(all), i+1)[i]
}

func statusGet(field int, s *status, out *int32) error {
	*out = s[field]
	return nil
}

func statusSet(field int, s *status, value int) error {
	s[field] = int32(value)
	return nil
}

func statusSetCancelled(s *status, cancelled bool) error {
	s[cancelledField] = truth(cancelled)
	return nil
}

func testCancelled(s *status, flag *int32) error {
	*flag = truth(s[cancelledField] != 0)
	return nil
}

func getCount(s *status, t *dataType, count number) error {
	s.count(t.Size(), count)
	return nil
}

func tryGetCount(s *status, datatype handle, count number) bool {
	t := types.find(datatype)
	if t != nil {
		s.count(t.Size(), count)
	}
	return t != nil
}

// count gives the number of items of that size.
func (s *status) count(size int, count number) {
	switch bytes := s.bytes(); {
	case size == 0:
		count.set(0)
	case bytes%size != 0:
		count.set(mpiUndefined)
	default:
		count.set(bytes / size)
	}
}

func getElements(s *status, t *dataType, count number) error {
	n, whole := t.Elements(s.bytes())
	if !whole {
		n = mpiUndefined
	}
	count.set(n)
	return nil
}

func statusSetElements(s *status, t *dataType, count int) error {
	if count < 0 {
		return negativeCount(count)
	}
	s.setBytes(t.Bytes(count))
	return nil
}
