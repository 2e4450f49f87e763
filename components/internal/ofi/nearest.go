//go:build ofi && cgo

package ofi

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// pciDevices is where Linux describes each card, by its address on the bus.
var pciDevices = "/sys/bus/pci/devices"

// chooseCard returns the index of a rank's card: one of those with the most of its CPUs
// close by. An address is "" if it is not known.
func chooseCard(addresses []string, allowed *unix.CPUSet, hostRank int) int {
	near := make([]int, len(addresses))
	for i, address := range addresses {
		near[i] = nearCPUs(address, allowed)
	}
	var nearest []int
	for i, n := range near {
		if n == slices.Max(near) {
			nearest = append(nearest, i)
		}
	}
	return nearest[turnOf(hostRank, len(nearest))]
}

// nearCPUs counts the allowed CPUs in a card's mask, which is words of 32 bits, the highest first.
func nearCPUs(address string, allowed *unix.CPUSet) (n int) {
	text, _ := os.ReadFile(filepath.Join(pciDevices, address, "local_cpus")) // without it no CPU is near
	words := strings.Split(strings.TrimSpace(string(text)), ",")
	slices.Reverse(words)
	for i, word := range words {
		mask, _ := strconv.ParseUint(word, 16, 32)
		for bit := range 32 {
			if mask>>bit&1 != 0 && allowed.IsSet(32*i+bit) {
				n++
			}
		}
	}
	return n
}

// turnOf sums the digits of rank in base cards. Unlike a remainder, that also spreads the
// ranks of one socket when they are dealt round the sockets.
func turnOf(rank, cards int) (turn int) {
	for ; rank > 0 && cards > 1; rank /= cards {
		turn += rank
	}
	return turn % cards
}

// hostRank is a rank's number on its host, as far as its launcher says.
func hostRank(rank int) int {
	for _, name := range []string{"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n >= 0 {
			return n
		}
	}
	return rank
}
