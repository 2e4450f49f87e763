//go:build ofi && cgo

package ofi

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRanksSpreadOverTheirNearestCards(t *testing.T) {
	pciDevices = t.TempDir()
	cards := []string{"a", "b", "c", "d"}
	for i, mask := range []string{"00000000,ffffffff", "00000000,ffffffff", "ffffffff,00000000", "ffffffff,00000000"} {
		if err := os.Mkdir(filepath.Join(pciDevices, cards[i]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(pciDevices, cards[i], "local_cpus"), []byte(mask+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct {
		cpus [][]int // by rank
		want []int
	}{
		"socket by socket":  {[][]int{{0}, {1}, {32}, {33}}, []int{0, 1, 3, 2}},
		"round the sockets": {[][]int{{0}, {32}, {1}, {33}}, []int{0, 3, 1, 2}},
		"unbound":           {[][]int{{0, 32}, {0, 32}, {0, 32}, {0, 32}}, []int{0, 1, 2, 3}},
		"far from all":      {[][]int{{64}, {65}}, []int{0, 1}},
	} {
		var got []int
		for rank, cpus := range c.cpus {
			var allowed unix.CPUSet
			for _, cpu := range cpus {
				allowed.Set(cpu)
			}
			got = append(got, chooseCard(cards, &allowed, rank))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got cards %v, want %v", name, got, c.want)
		}
	}
}
