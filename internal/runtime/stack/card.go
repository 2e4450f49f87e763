package stack

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/internal/runtime/secret"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/registry"
)

// cardFormat changes whenever ranks of two releases could not work together.
const cardFormat = 2

// cards holds what each rank has published: its release, its host, and the
// addresses of the components that it has opened.
type cards []*wire.Card

// identity is what a rank has before its first card.
type identity struct {
	host []byte     // from procs.ThisHost
	key  secret.Key // by which it gets the job's secret; rank 0 has none
}

func newIdentity() (identity, error) {
	host, err := procs.ThisHost()
	return identity{host: host}, err
}

// card returns what this rank has to publish now.
func (st *Stack) card() *wire.Card {
	card := &wire.Card{
		Format:  cardFormat,
		Release: mca.Version,
		Host:    st.identity.host,
		Encrypt: string(st.encryption()),
		More:    slices.ContainsFunc(st.router.waiting, st.Selector.Eligible),
	}
	for _, f := range registry.Frameworks() {
		if f.Scope == registry.PerProcess || f == frameworks.OSC {
			continue // no other rank needs to know; an osc's address is a secret among the ranks of its windows
		}
		for _, o := range registry.Modules[mca.Module](st.Selector, f) {
			card.Offers = append(card.Offers, &wire.Offer{Framework: f.Name, Name: o.Name, Priority: int32(o.Priority), Addr: []byte(o.Addr)})
		}
	}
	st.host.addTo(card)
	card.FabricFailures = strings.ToValidUTF8(st.fabricFailures(), "?")
	return card
}

// Agree exchanges cards with every other rank, for a framework that was opened after
// Start. It fails if the ranks have opened different components of it.
func (st *Stack) Agree(f *registry.Framework) error {
	return st.exchange(func(other *registry.Framework) bool { return other == f })
}

// Job returns what a module is started with: the ranks that had c open at the last
// [Stack.Agree], and their addresses.
func (st *Stack) Job(c *registry.Component) mca.Job {
	return mca.Job{Peers: st.cards.peers(st.Rank, c), Secret: st.Secret, Rank: st.Rank, Encrypt: st.encryption()}
}

// exchange publishes this rank's card, collects everyone's, and checks that the
// ranks agree on the frameworks for which compare returns true.
func (st *Stack) exchange(compare func(*registry.Framework) bool) error {
	card := st.card()
	if err := st.offerSecret(card); err != nil {
		return err
	}
	mine, err := proto.Marshal(card)
	if err != nil {
		return err
	}
	gathered, err := st.Allgather(mine)
	if err != nil {
		return err
	}
	st.cards, err = st.decodeCards(gathered)
	if err != nil {
		return err
	}
	if err := errors.Join(st.takeSecret(), st.cards.agreeOnEncryption()); err != nil {
		return err
	}
	for _, f := range registry.Frameworks() {
		if !f.Scope.Uniform() || !compare(f) {
			continue
		}
		if err := st.cards.agree(f); err != nil {
			return err
		}
	}
	return nil
}

func (st *Stack) decodeCards(gathered [][]byte) (cards, error) {
	if len(gathered) != st.Size {
		return nil, fmt.Errorf("the launcher reported %d ranks, and then %d", st.Size, len(gathered))
	}
	all := make(cards, st.Size)
	for rank, encoded := range gathered {
		card := new(wire.Card)
		err := proto.Unmarshal(encoded, card)
		if err != nil || card.Format != cardFormat {
			return nil, errkey.Mismatch.Errorf("rank %d runs gomca %s, and rank %d the incompatible release %q: build every program of the job with one release",
				st.Rank, mca.Version, rank, card.Release)
		}
		all[rank] = card
	}
	return all, nil
}

// addTo adds the ranks to a table. The job's name comes from its secret, which is random.
func (all cards) addTo(table *procs.Table, secret []byte) {
	digest := sha256.Sum256(append([]byte("job name"), secret...))
	job := hex.EncodeToString(digest[:12])
	for rank, card := range all {
		table.Add(procs.Proc{Name: procs.Name{Job: job, Rank: rank}, Host: string(card.Host)})
	}
}

func (all cards) spansHosts() bool {
	return slices.ContainsFunc(all, func(c *wire.Card) bool { return !slices.Equal(c.Host, all[0].Host) })
}

// offer returns what a rank published for c, or nil if it has not opened c.
func (all cards) offer(rank int, c *registry.Component) *wire.Offer {
	for _, o := range all[rank].Offers {
		if o.Name == c.Name && o.Framework == c.Framework {
			return o
		}
	}
	return nil
}

// names lists the components of a framework that a rank has open. Their order of
// priority is kept where it must be the same on all ranks.
func (all cards) names(rank int, f *registry.Framework) []string {
	var names []string
	for _, o := range all[rank].Offers {
		if o.Framework == f.Name {
			names = append(names, o.Name)
		}
	}
	if !f.Scope.Uniform() {
		slices.Sort(names)
	}
	return names
}

// dissenter returns a rank whose components of f differ from rank 0's, or -1.
func (all cards) dissenter(f *registry.Framework) int {
	first := all.names(0, f)
	for rank := range all {
		if !slices.Equal(first, all.names(rank, f)) {
			return rank
		}
	}
	return -1
}

// agree checks that every rank chose the same components of f.
func (all cards) agree(f *registry.Framework) error {
	rank := all.dissenter(f)
	if rank < 0 {
		return nil
	}
	return errkey.Mismatch.Errorf("rank 0 selected the %s %v, and rank %d %v: all must select alike, so give every rank the same --mca %[1]s",
		f.Name, all.names(0, f), rank, all.names(rank, f))
}

// needRest reports that btls which some rank left unopened could yet win. Every
// rank gets the same answer.
func (all cards) needRest() bool {
	if !slices.ContainsFunc(all, (*wire.Card).GetMore) {
		return false
	}
	return all.spansHosts() || all.dissenter(frameworks.BTL) >= 0
}

// peers returns the ranks that have c open, as c's module on rank me sees them.
func (all cards) peers(me int, c *registry.Component) []mca.Peer {
	peers := make([]mca.Peer, 0, len(all))
	for rank, card := range all {
		if o := all.offer(rank, c); o != nil {
			peers = append(peers, mca.Peer{Rank: rank, SameHost: slices.Equal(card.Host, all[me].Host), Addr: string(o.Addr)})
		}
	}
	return peers
}
