package stack

import (
	"fmt"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/tlslink"
)

// encryption is this rank's setting of btl_tcp_encrypt.
func (c Config) encryption() mca.Encryption {
	return mca.Encryption(frameworks.Encrypt.Get(c.Selector.Settings().Scope("")))
}

// agreeOnEncryption checks that both ends of every link will treat it alike.
func (all cards) agreeOnEncryption() error {
	rank := slices.IndexFunc(all, func(c *wire.Card) bool { return c.Encrypt != all[0].Encrypt })
	if rank < 0 {
		return nil
	}
	return errkey.Mismatch.Errorf("rank 0 has btl_tcp_encrypt=%s, and rank %d has %s: give every rank the same", all[0].Encrypt, rank, all[rank].Encrypt)
}

// encrypts reports whether the rank must shake hands over a link before it is used. The
// rank does that, and not the btl, so a plugin of any age or language needs to do nothing.
func (r *router) encrypts(peer btl.Peer, link btl.Link) bool {
	return link.Stream != nil && r.job.Encrypts(peer)
}

// attachEncrypted shakes hands over a link, and attaches it. It returns only a failure to make the link.
func (r *router) attachEncrypted(t *transport, peer btl.Peer, lane btl.Lane, link btl.Link, shakeHands tlslink.Handshake) error {
	r.handshakes.RLock()
	defer r.handshakes.RUnlock()
	conn, err := shakeHands(r.life, link.Stream, r.job, peer.Rank, uint8(lane))
	if err != nil {
		return err
	}
	link, err = r.linkOver(conn, t, peer, lane)
	if err != nil {
		return err
	}
	r.fail(r.attach(t, lane, peer.Rank, link))
	return nil
}

// acceptEncrypted is attachEncrypted for a link that a peer has dialled.
func (r *router) acceptEncrypted(t *transport, peer btl.Peer, lane btl.Lane, link btl.Link) {
	err := r.attachEncrypted(t, peer, lane, link, tlslink.Accept)
	if err != nil && !tlslink.HungUp(err) { // the dialler reports its own failure, and may have got another link
		r.lose(peer.Rank, errkey.Connect.Errorf("rank %d cannot accept a link from rank %d: %s: %w", r.Rank, peer.Rank, t, err))
	}
}

// stop ends the making of links. It waits for the handshakes, so that their sockets are closed or attached.
func (r *router) stop() {
	r.end()
	r.handshakes.Lock()
	defer r.handshakes.Unlock()
}

// linkOver makes a link of conn. A user in another process gets a local socket in its place.
func (r *router) linkOver(conn *tlslink.Conn, t *transport, peer btl.Peer, lane btl.Lane) (btl.Link, error) {
	if _, elsewhere := r.user(lane).(forwarder); !elsewhere {
		return btl.Link{Stream: conn.Detach(), TLS: conn}, nil
	}
	f, socket, err := tlslink.Forward(conn, func(cause error) {
		r.fail(&mca.PeerLost{Rank: peer.Rank, Cause: fmt.Errorf("%s: the link from rank %d: %w", t, r.Rank, cause)})
	})
	if err != nil {
		return btl.Link{}, err
	}
	r.forwarders.Store(f, nil)
	return btl.Link{Stream: socket}, nil
}

// forwardLinger is how long closing waits for peers to take a plugin's last bytes.
const forwardLinger = 5 * time.Second

// closeForwarders follows the closing of the links' users.
func (r *router) closeForwarders() {
	deadline := time.Now().Add(forwardLinger)
	for f := range r.forwarders.Range {
		f.(*tlslink.Forwarder).Close(deadline)
	}
}
