package mpi

import (
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/pml"
)

// PartitionedSend is a persistent send whose buffer leaves in equal parts, as goroutines
// finish them. It matches only a [PartitionedRecv], in the order in which the two were made.
//
//	sending := send.Start()
//	for part := range parts {
//		go func() { fill(part); send.Ready(part) }()
//	}
//	_, err = sending.Wait()
type PartitionedSend core.Partitioned

// PartitionedRecv is the receive of a [PartitionedSend]. It may cut its buffer into other parts.
type PartitionedRecv core.Partitioned

// PsendInit prepares a send of buf, whose length the number of partitions must divide.
func PsendInit[T any](c *Comm, buf []T, partitions, dest, tag int) (*PartitionedSend, error) {
	return ViewOf(buf).PsendInit(c, partitions, dest, tag)
}

// PrecvInit prepares the receive of a partitioned send. It takes no wildcard.
func PrecvInit[T any](c *Comm, buf []T, partitions, source, tag int) (*PartitionedRecv, error) {
	return ViewOf(buf).PrecvInit(c, partitions, source, tag)
}

// PsendInit is [PsendInit] of the view.
func (v View) PsendInit(c *Comm, partitions, dest, tag int) (*PartitionedSend, error) {
	p, err := v.partition(c, pml.Send, partitions, dest, tag)
	return (*PartitionedSend)(p), err
}

// PrecvInit is [PrecvInit] into the view.
func (v View) PrecvInit(c *Comm, partitions, source, tag int) (*PartitionedRecv, error) {
	p, err := v.partition(c, pml.Recv, partitions, source, tag)
	return (*PartitionedRecv)(p), err
}

func (v *View) partition(c *Comm, kind pml.Op, partitions, rank, tag int) (*core.Partitioned, error) {
	if v.err != nil {
		return nil, v.err
	}
	return c.core().PreparePartitioned(kind, v.buffer, max(v.unit, 1), partitions, rank, tag)
}

// Start begins the send, with no partition ready. The request ends once all have been sent.
func (p *PartitionedSend) Start() Request { return Request((*core.Partitioned)(p).Start()) }

// Ready lets partitions be sent. They must not change until the request has ended.
func (p *PartitionedSend) Ready(partitions ...int) error {
	return (*core.Partitioned)(p).ReadyList(partitions)
}

// ReadyRange is [PartitionedSend.Ready] for the partitions from first to last, both included.
func (p *PartitionedSend) ReadyRange(first, last int) error {
	return (*core.Partitioned)(p).Ready(first, last)
}

// Free makes later starts fail. One that has begun goes on.
func (p *PartitionedSend) Free() error { return (*core.Partitioned)(p).Free() }

// Start begins the receive. The request ends once every partition has arrived.
func (p *PartitionedRecv) Start() Request { return Request((*core.Partitioned)(p).Start()) }

// Arrived reports whether a partition can be read.
func (p *PartitionedRecv) Arrived(partition int) (bool, error) {
	return (*core.Partitioned)(p).Arrived(partition)
}

// Free makes later starts fail. One that has begun goes on.
func (p *PartitionedRecv) Free() error { return (*core.Partitioned)(p).Free() }
