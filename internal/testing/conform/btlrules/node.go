package btlrules

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/registry"
)

// node is a rank with the subject started. It treats the module as the registry
// does, but on both lanes, and with an eye on each answer.
type node struct {
	*conform.Rank
	*lane         // the pml's
	spare   *lane // the spml's
	module  btl.Module
	route   bml.Route
	peers   []btl.Peer // those that the module reaches
	partner int        // the next rank, or this one if the module reaches no other

	closed    bool // the module is
	stop      context.CancelFunc
	life      context.Context
	accepting chan struct{} // closed when Accept has failed; nil if the module gave a ring
	handsOver bool          // no link is a port
	picky     bool          // a port's frames are refused at times
}

func start(r *conform.Rank) *node {
	n := surveyed(r)
	secret := r.Allgather([]byte(rand.Text()))[0]
	r.Must(n.startModule(secret))
	r.Barrier()
	return n
}

// surveyed returns a node whose module is open, and has yet to be started.
func surveyed(r *conform.Rank) *node {
	n := &node{Rank: r}
	n.life, n.stop = context.WithCancel(context.Background())
	n.lane, n.spare = newLane(n, btl.LanePML), newLane(n, btl.LaneSPML)
	n.open()
	n.survey()
	return n
}

func (n *node) startModule(secret []byte) error {
	n.Step("starting the module")
	ring, err := n.module.Start(n.life, mca.Job{Peers: n.peers, Secret: secret})
	switch {
	case err != nil:
		return err
	case ring == nil:
		n.accepting = make(chan struct{})
		go n.accept()
	case !n.handsOver:
		n.Failf("the component sets Relays, but Start returned a ring, so it would see no frame")
	default:
		n.join(ring)
	}
	return nil
}

func (n *node) open() {
	n.Step("opening the component")
	subject, err := n.Linked, error(nil)
	if subject == nil {
		subject, err = registry.Load(n.Path)
		n.Must(err)
	}
	c := subject.(btl.Component)
	n.module, err = c.Open(mca.Env{Rank: n.ID, Size: n.Size, Requested: true, Params: n.Settings.Scope("btl_" + c.Name), Log: hclog.Default()})
	n.SkipIfUnavailable(err)
	n.Must(err)
	n.route, n.handsOver = bml.Route{Name: c.Name, EagerLimit: btl.MaxBody}, !c.Relays
}

// survey finds the peers, and checks that both ends agree.
func (n *node) survey() {
	n.Step("asking for the module's address")
	var everyone []btl.Peer
	for rank, addr := range n.Allgather([]byte(n.module.Addr())) {
		everyone = append(everyone, btl.Peer{Rank: rank, SameHost: true, Addr: string(addr)})
	}
	n.Step("asking whom the module reaches")
	refusals := conform.Gather(n.Rank, btl.Survey(n.module, everyone))
	for rank, refusal := range refusals[n.ID] {
		if theirs := refusals[rank][n.ID]; refusal == "" && theirs != "" {
			n.Failf("Reaches accepts rank %d, where it refuses this rank: %s", rank, theirs)
		} else if refusal == "" {
			n.peers = append(n.peers, everyone[rank])
		}
	}
	n.Barrier()
	n.partner = (n.ID + 1) % n.Size
	if refusals[n.ID][n.partner] != "" {
		if refusals[n.ID][n.ID] != "" {
			n.Skip("the component reaches no rank of its own host: " + refusals[n.ID][n.partner])
		}
		n.partner = n.ID
	}
}

func (n *node) peer(rank int) (btl.Peer, bool) {
	i := slices.IndexFunc(n.peers, func(p btl.Peer) bool { return p.Rank == rank })
	if i < 0 {
		return btl.Peer{}, false
	}
	return n.peers[i], true
}

func (n *node) join(ring *btl.Ring) {
	ranks := []int{n.ID}
	for _, p := range n.peers {
		ranks = append(ranks, p.Rank)
	}
	slices.Sort(ranks)
	n.Step("joining the ring that Start returned")
	n.Must(n.net.AttachGroup(ring, slices.Compact(ranks), n.route))
	n.Must(n.closeModule())
}

// fail ends the waits of this rank, unless it is closing.
func (n *node) fail(err error) {
	n.Locked(func() {
		if err != nil && n.life.Err() == nil && !n.closed {
			n.Engine.Fail(err)
		}
	})
}

func (n *node) dial(l btl.Lane, rank int) {
	peer, _ := n.peer(rank)
	link, err := n.module.Dial(n.life, peer, l)
	if err != nil {
		n.fail(&mca.PeerLost{Rank: rank, Cause: fmt.Errorf("dialling it: %w", err)})
		return
	}
	n.fail(n.attach(l, rank, link))
}

func (n *node) accept() {
	defer close(n.accepting)
	for {
		peer, l, link, err := n.module.Accept(n.life)
		if err != nil {
			n.fail(fmt.Errorf("accepting: %w", err))
			return
		}
		n.fail(n.attach(l, peer.Rank, link))
	}
}

func (n *node) attach(l btl.Lane, rank int, link btl.Link) error {
	if _, known := n.peer(rank); !known || l > btl.LaneSPML {
		n.Failf("Accept gave a link to rank %d on lane %d, which nobody can have dialled", rank, l)
	}
	if link.Port != nil {
		if n.handsOver {
			n.Failf("a link is a port, but the component does not set Relays")
		}
		link.Port = &watchedPort{Port: link.Port, node: n}
	}
	return []*lane{n.lane, n.spare}[l].net.Attach(rank, link, n.route)
}

func (n *node) closeModule() error {
	closed := n.closed
	n.Locked(func() { n.closed = true })
	if closed {
		return nil
	}
	n.Step("closing the module")
	err := n.module.Close()
	n.awaitAccept("Close")
	return err
}

func (n *node) awaitAccept(after string) {
	if n.accepting != nil {
		n.Step("waiting for Accept to return after %s", after)
		<-n.accepting
	}
}

func (n *node) closeLinks() error {
	n.Step("closing the links")
	return errors.Join(n.net.Close(), n.spare.net.Close())
}

// close ends the rank's part as Finalize does.
func (n *node) close() {
	n.Barrier()
	n.leave()
}

func (n *node) leave() {
	n.stop()
	n.awaitAccept("its context ended")
	n.Must(n.closeLinks())
	n.Must(n.closeModule())
}

// watchedPort is the port of a linked subject.
type watchedPort struct {
	btl.Port
	node    *node
	offered int
}

func (p *watchedPort) Send(frames []btl.Frame) (int, error) {
	defer p.node.Guard("Port.Send")()
	return p.Port.Send(frames)
}

func (p *watchedPort) Poll(deliver func(btl.Frame) bool) (int, error) {
	defer p.node.Guard("Port.Poll")()
	taken, refused := 0, 0
	n, err := p.Port.Poll(func(f btl.Frame) bool {
		if refused > 0 {
			p.node.Failf("Poll went on after deliver had returned false")
		}
		p.offered++
		if p.node.picky && p.offered%5 == 0 || !deliver(f) {
			refused++
			return false
		}
		taken++
		return true
	})
	if err == nil && n != taken {
		p.node.Failf("Poll returned %d, but deliver took %d frames", n, taken)
	}
	return n + refused, err // a refusal is work, or the engine would sleep on the frame
}

func (p *watchedPort) Arm(wake func()) bool {
	defer p.node.Guard("Port.Arm")()
	return p.Port.Arm(wake)
}
