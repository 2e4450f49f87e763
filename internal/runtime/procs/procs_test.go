package procs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheTableAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table
	var list []Proc
	name := Name{Job: "a"}
	for range 1000 {
		name.Rank++
		if random.IntN(4) == 0 {
			name = Name{fmt.Sprint(random.IntN(3)), random.IntN(200)}
		}
		want := slices.IndexFunc(list, func(p Proc) bool { return p.Name == name })
		if peer, found := table.Find(name); found != (want >= 0) || found && peer != want {
			t.Fatalf("%v is found at %d (%v), and is at %d", name, peer, found, want)
		}
		if want < 0 {
			list = append(list, Proc{name, fmt.Sprint(random.IntN(5))})
			table.Add(list[len(list)-1])
		}
	}
	hosts := table.Hosts()
	for peer, p := range list {
		other := random.IntN(table.Len())
		if table.Name(peer) != p.Name || (hosts[peer] == hosts[other]) != (p.Host == list[other].Host) {
			t.Fatalf("peer %d is %v on host %d, and should be %v", peer, table.Name(peer), hosts[peer], p)
		}
	}
}
