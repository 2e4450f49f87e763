// Command dht counts keys in a hash table that is spread over the PEs. Any PE adds
// to any part of it, with atomics alone: no owner takes part, and there is no lock.
//
//	mcarun -n 4 dht -keys 100000
package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/gomca/gomca/shmem"
)

var keyCount = flag.Int("keys", 20000, "different keys, each of which every PE adds once")

// table maps keys other than 0 to counts, by linear probing across the PEs.
type table struct {
	keys, counts shmem.Symmetric[uint64]
	perPE, slots int
}

func newTable(w *shmem.World, slots int) (*table, error) {
	perPE := slots/w.NPEs() + 1
	keys, err := shmem.Alloc[uint64](w, perPE)
	if err != nil {
		return nil, err
	}
	counts, err := shmem.Alloc[uint64](w, perPE)
	return &table{keys, counts, perPE, perPE * w.NPEs()}, err
}

// find returns the slot that holds key, or the empty one where it belongs. Look
// gives the key in a slot.
func (t *table) find(key uint64, look func(pe, offset int) (uint64, error)) (pe, offset int, err error) {
	first := int(key * 0x9e3779b97f4a7c15 >> 16 % uint64(t.slots))
	for step := range t.slots {
		slot := (first + step) % t.slots
		pe, offset = slot/t.perPE, slot%t.perPE
		if found, err := look(pe, offset); err != nil || found == 0 || found == key {
			return pe, offset, err
		}
	}
	return 0, 0, errors.New("the table is full")
}

func (t *table) add(key, n uint64) error {
	pe, offset, err := t.find(key, func(pe, offset int) (uint64, error) { return shmem.CompareSwap(t.keys, pe, offset, 0, key) })
	if err != nil {
		return err
	}
	return shmem.Add(t.counts, pe, offset, n)
}

func (t *table) count(key uint64) (uint64, error) {
	pe, offset, err := t.find(key, t.keys.GetValue)
	if err != nil {
		return 0, err
	}
	return t.counts.GetValue(pe, offset)
}

func main() { shmem.Main(run) }

func run(w *shmem.World) error {
	flag.Parse()
	t, err := newTable(w, 2**keyCount)
	if err != nil {
		return err
	}
	for key := 1; key <= *keyCount; key++ {
		if err := t.add(uint64(key), 1); err != nil {
			return err
		}
	}
	if err := w.Barrier(); err != nil {
		return err
	}
	for key := 1 + w.PE(); key <= *keyCount; key += w.NPEs() {
		n, err := t.count(uint64(key))
		if err != nil {
			return err
		}
		if n != uint64(w.NPEs()) {
			return fmt.Errorf("key %d has the count %d", key, n)
		}
	}
	err = w.Barrier()
	if err == nil && w.PE() == 0 {
		fmt.Printf("%d keys, each counted %d times\n", *keyCount, w.NPEs())
	}
	return err
}
