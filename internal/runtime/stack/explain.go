package stack

import (
	"errors"
	"os"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/secret"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/registry"
)

// Explain selects as rank 0 of two alike on this host would, with a third on another host
// if acrossHosts. It opens components, and closes them unstarted. With an error, the
// verdicts are those reached so far.
func Explain(catalog *registry.Catalog, acrossHosts bool) ([]registry.Verdict, error) {
	size := 2
	if acrossHosts {
		size++
	}
	engine, err := progress.New(progress.Options{})
	if err != nil {
		return nil, err
	}
	st := newStack(Config{
		Selector:  catalog.Selector(0, size),
		Size:      size,
		Engine:    engine,
		Allgather: func(mine []byte) ([][]byte, error) { return imagineCards(mine, size) },
	})
	st.Secret = secret.New() // the other rank is made up, and has no key
	st.router.imagined = true
	err = st.tryAll()
	verdicts := st.Selector.Verdicts()
	return verdicts, errors.Join(err, st.Close(), engine.Close())
}

// imagineCards returns copies of a card, of which the third is from another host.
func imagineCards(mine []byte, size int) ([][]byte, error) {
	card := new(wire.Card)
	if err := proto.Unmarshal(mine, card); err != nil {
		return nil, err
	}
	card.Host = []byte("another host")
	far, err := proto.Marshal(card)
	return [][]byte{mine, mine, far}[:size], err
}

// asSurveyed returns the peers that a btl is asked about. An imagined one has this rank's
// own addresses, which no other host could. So a btl that is not confined to a host is
// taken to reach another if it reaches that peer here.
func (r *router) asSurveyed(t *transport, peers []btl.Peer) []btl.Peer {
	if !r.imagined || t.Active().(btl.Component).Scope != btl.ScopeUnknown {
		return peers
	}
	peers = slices.Clone(peers)
	for i := range peers {
		peers[i].SameHost = true
	}
	return peers
}

func (st *Stack) tryAll() error {
	if err := st.choose(); err != nil {
		return err
	}
	if err := st.trySPML(); err != nil {
		return err
	}
	if _, err := st.OpenOSC(); err != nil {
		return err
	}
	for _, f := range registry.Frameworks() {
		if f.Open == nil {
			continue
		}
		if err := errors.Join(st.Selector.Select(f), st.Selector.Close(f)); err != nil {
			return err
		}
	}
	return nil
}

// trySPML selects the sshmem and the spml for a segment of one page, and closes the spml.
func (st *Stack) trySPML() error {
	own, err := st.MakeSegment(0, os.Getpagesize(), os.Getpagesize())
	if own.File != nil {
		defer own.File.Close()
	}
	if err != nil {
		return err
	}
	chosen, err := st.chooseSPML(own)
	if err != nil {
		return err
	}
	return chosen.Close()
}
