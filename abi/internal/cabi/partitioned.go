package cabi

import (
	"math/bits"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

// preparePartitioned takes the count of each partition in d.
func preparePartitioned(mode pml.Op, d data, partitions, rank, tag int, c *communicator, out *handle) error {
	high, total := bits.Mul(uint(d.count), uint(partitions))
	switch {
	case partitions < 0:
		return badArgument("there cannot be %d partitions", partitions)
	case d.count < 0:
		return negativeCount(d.count)
	case high != 0 || int(total) < 0:
		return errclass.Count.Errorf("%v: %d partitions of %d items are too many", core.ErrCount, partitions, d.count)
	}
	d.count = int(total)
	buf, err := d.buffer()
	if err != nil {
		return err
	}
	p, err := c.p2p.PreparePartitioned(mode, buf, 1, partitions, rank, tag)
	if err == nil {
		newRequest(out, &c.object).persistent = p.Persistent()
	}
	return err
}

var errNotPartitioned = errclass.Request.Errorf("%v: it is not partitioned", core.ErrRequest)

// withPartitions calls use, and blames the request's communicator for an error.
func (r *request) withPartitions(use func(*core.Partitioned) error) error {
	p := r.persistent.Partitioned()
	if p == nil {
		return r.subject.Blame(errNotPartitioned)
	}
	return r.subject.Blame(use(p))
}

func pready(first, last int, r *request) error {
	return r.withPartitions(func(p *core.Partitioned) error { return p.Ready(first, last) })
}

func preadyList(length int, partitions list, r *request) error {
	return r.withPartitions(func(p *core.Partitioned) error {
		var in reader
		parts := in.ints(partitions, length)
		if in.err != nil {
			return in.err
		}
		return p.ReadyList(parts)
	})
}

func parrived(h handle, partition int, flag *int32) error {
	r, err := requestOf(h)
	if r == nil {
		*flag = truth(err == nil)
		return err
	}
	return r.withPartitions(func(p *core.Partitioned) error {
		arrived, err := p.Arrived(partition)
		*flag = truth(arrived)
		return err
	})
}
