package core

import "sync"

// KernelCopies is held for reading around a system call that writes to the program's
// memory, on this rank or another, with the engine unlocked. What the kernel writes to
// pages that are being mapped anew is refused, or lost.
var KernelCopies sync.RWMutex

// Remap calls move, which maps some of the program's memory anew, while the library writes
// to none of it. Every rank of the job calls Remap, and barrier waits for them all.
func (p *Process) Remap(barrier, move func() error) error {
	KernelCopies.Lock()
	defer KernelCopies.Unlock()
	if err := barrier(); err != nil {
		return err
	}
	if err := p.withoutTransfers(move); err != nil {
		return err
	}
	return barrier()
}

// withoutTransfers calls f while no message is being written to its receive's buffer.
func (p *Process) withoutTransfers(f func() error) error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if net := p.Stack.Net; net != nil {
		if err := net.AwaitSingleCopies(); err != nil {
			return err
		}
	}
	return f()
}
