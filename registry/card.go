package registry

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// cardFormat changes whenever ranks of two releases could not work together.
const cardFormat = 1

// cards holds what each rank has published.
type cards []*wire.Card

func newCard(rank int) (*wire.Card, error) {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	network, networkErr := os.Readlink("/proc/self/ns/net")
	if err := errors.Join(bootErr, networkErr); err != nil {
		return nil, fmt.Errorf("identify this host (is /proc mounted?): %w", err)
	}
	host := sha256.Sum256(append(boot, network...))
	card := &wire.Card{Format: cardFormat, Release: mca.Version, Host: host[:12]}
	if rank == 0 {
		card.Secret = make([]byte, 32)
		rand.Read(card.Secret)
	}
	return card, nil
}

// exchange publishes this rank's card and collects everyone's.
func (s *selection) exchange(mine *wire.Card) (cards, error) {
	encoded, err := proto.Marshal(mine)
	if err != nil {
		return nil, err
	}
	gathered, err := s.Allgather(encoded)
	if err != nil {
		return nil, err
	}
	if len(gathered) != s.Size {
		return nil, fmt.Errorf("the launcher reported %d ranks, and then %d", s.Size, len(gathered))
	}
	all := make(cards, s.Size)
	for rank, text := range gathered {
		all[rank] = new(wire.Card)
		if err := proto.Unmarshal(text, all[rank]); err != nil || all[rank].Format != cardFormat {
			return nil, errkey.Mismatch.Errorf("rank %d runs gomca %s, and rank %d the incompatible release %q: build every program of the job with one release",
				s.Rank, mca.Version, rank, all[rank].Release)
		}
	}
	return all, nil
}

// hosts numbers the hosts in the order of their lowest ranks.
func (all cards) hosts() []int {
	numbers, hosts := map[string]int{}, make([]int, len(all))
	for rank, card := range all {
		number, known := numbers[string(card.Host)]
		if !known {
			number = len(numbers)
			numbers[string(card.Host)] = number
		}
		hosts[rank] = number
	}
	return hosts
}

// offer returns what a rank published for c, or nil if it has not opened c.
func (all cards) offer(rank int, c *Component) *wire.Offer {
	for _, o := range all[rank].Offers {
		if o.Name == c.Name && o.Framework == c.Framework {
			return o
		}
	}
	return nil
}

// names lists the components of a framework that a rank has open.
func (all cards) names(rank int, f *framework) []string {
	var names []string
	for _, o := range all[rank].Offers {
		if o.Framework == f.name {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return names
}

// dissenter returns a rank whose components of f differ from rank 0's, or -1.
func (all cards) dissenter(f *framework) int {
	first := all.names(0, f)
	for rank := range all {
		if !slices.Equal(first, all.names(rank, f)) {
			return rank
		}
	}
	return -1
}

// agree checks that every rank chose the same component of f.
func (all cards) agree(f *framework) error {
	if rank := all.dissenter(f); rank >= 0 {
		return errkey.Mismatch.Errorf("rank 0 selected the %s %v, and rank %d %v: a job needs one, so give every rank the same --mca %[1]s",
			f.name, all.names(0, f), rank, all.names(rank, f))
	}
	return nil
}

// needRest reports that btls which some rank left unopened could yet win. Every
// rank gets the same answer.
func (all cards) needRest() bool {
	return slices.ContainsFunc(all, (*wire.Card).GetMore) && (slices.Max(all.hosts()) > 0 || all.dissenter(btlFramework) >= 0)
}

// peers returns the ranks that have c open, as c's module on rank me sees them.
func (all cards) peers(me int, c *Component) []mca.Peer {
	peers := make([]mca.Peer, 0, len(all))
	for rank, card := range all {
		if o := all.offer(rank, c); o != nil {
			peers = append(peers, mca.Peer{Rank: rank, SameHost: slices.Equal(card.Host, all[me].Host), Addr: string(o.Addr)})
		}
	}
	return peers
}
