package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
)

// Group is processes, of any jobs, that have found each other by some other means.
type Group struct {
	Rank, Size int
	// Allgather gives every member's bytes to every member. Nobody else may alter them.
	// It must fail if a member leaves.
	Allgather func(mine []byte) ([][]byte, error)
}

// introduction is what a member of a group tells the others of itself.
type introduction struct {
	Name procs.Name
	Host []byte
	PML  string
	Addr []byte
}

// origin says which btls serve a peer of another job, and as which of their ranks.
type origin struct {
	router *router
	member int
}

// Connect adds the members of a group to the table of processes, together with every
// other member, and returns the peer of each. Those that were known keep their peers
// and their links.
//
// For the btls the group is a job of its own, with modules of its own. So every btl
// serves it as it is, and new peers on this host get shared memory.
func (st *Stack) Connect(ctx context.Context, g Group) ([]int32, error) {
	st.connecting.Lock()
	defer st.connecting.Unlock()
	members, err := st.introduce(g)
	if err != nil {
		return nil, err
	}
	growable, ok := st.PML.(pml.Growable)
	if !ok || st.Net == nil {
		return nil, fmt.Errorf("%s cannot reach the processes of another job, as a linked pml/ob1 can: %w", st.pml.Component, errors.ErrUnsupported)
	}
	joint := newStack(Config{Selector: st.Selector.ForGroup(g.Rank, g.Size), Rank: g.Rank, Size: g.Size, Engine: st.Engine, Allgather: g.Allgather})
	st.groups = append(st.groups, joint) // to be closed with the stack, whatever happens
	if err := joint.chooseForGroup(); err != nil {
		return nil, err
	}
	user := &groupUser{net: st.Net, peers: make([]int, g.Size)}
	peers, err := st.admit(members, growable, joint.router, user)
	if err != nil {
		return nil, err
	}
	joint.router.setUser(btl.LanePML, user)
	joint.router.lost = user.lost(st)
	defer joint.router.allowDials()
	err = st.whileHealthy(ctx, func(ctx context.Context) error { return joint.router.start(ctx, joint.Secret) })
	if err != nil {
		st.forget(user.peers)
		return nil, err
	}
	return peers, nil
}

func (st *Stack) introduce(g Group) ([]introduction, error) {
	mine, err := json.Marshal(introduction{st.Procs.Name(st.Rank), st.identity.host, st.pml.Name, []byte(st.pml.Addr)})
	if err != nil {
		return nil, err
	}
	gathered, err := g.Allgather(mine)
	if err != nil {
		return nil, err
	}
	if len(gathered) != g.Size {
		return nil, fmt.Errorf("a group of %d processes has %d members", g.Size, len(gathered))
	}
	members := make([]introduction, g.Size)
	for i, encoded := range gathered {
		if err := json.Unmarshal(encoded, &members[i]); err != nil {
			return nil, errkey.Mismatch.Errorf("member %d of the group runs another release than gomca %s: %w", i, mca.Version, err)
		}
		if members[i].PML != st.pml.Name {
			return nil, errkey.Mismatch.Errorf("this job selected %s, and the other pml/%s: give both the same --mca pml", st.pml.Component, members[i].PML)
		}
	}
	return members, nil
}

// chooseForGroup is choose for a stack that has only btls.
func (st *Stack) chooseForGroup() (err error) {
	defer st.Selector.Plugins().StopUnused()
	st.identity, err = newIdentity()
	if err != nil {
		return err
	}
	st.router.waiting, err = st.Selector.Candidates(frameworks.BTL)
	if err != nil {
		return err
	}
	return st.chooseTransports()
}

// admit gives each member a peer, and routes those that have no route to r.
func (st *Stack) admit(members []introduction, module pml.Growable, r *router, user *groupUser) ([]int32, error) {
	st.Engine.Lock()
	defer st.Engine.Unlock()
	peers := make([]int32, len(members))
	var added []mca.Peer
	for i, m := range members {
		peer, known := st.Procs.Find(m.Name)
		if !known {
			peer = st.Procs.Add(procs.Proc{Name: m.Name, Host: string(m.Host)})
			added = append(added, mca.Peer{Rank: peer, SameHost: string(m.Host) == string(st.identity.host), Addr: string(m.Addr)})
		}
		peers[i] = int32(peer)
		user.peers[i] = -1
		if _, routed := st.origins[peer]; peer >= st.Size && !routed {
			st.origins[peer] = origin{r, i}
			user.peers[i] = peer
		}
	}
	st.Net.Grow(st.Procs.Len())
	return peers, module.AddPeers(added)
}

// forget leaves peers without a route, for a later Connect to find one.
func (st *Stack) forget(peers []int) {
	st.Engine.Lock()
	defer st.Engine.Unlock()
	for _, peer := range peers {
		delete(st.origins, peer)
	}
}

// Connected lists the peers of other jobs that this rank can reach. It needs the engine locked.
func (st *Stack) Connected() (peers []int32) {
	for peer := range st.origins {
		peers = append(peers, int32(peer))
	}
	return peers
}

// dialPeer asks for a link for the pml. It is called with the engine locked.
func (st *Stack) dialPeer(peer int) {
	if o, foreign := st.origins[peer]; foreign {
		o.router.dialer(btl.LanePML)(o.member)
	} else if peer < st.Size {
		st.router.dialer(btl.LanePML)(peer)
	} else {
		st.Engine.FailPeer(peer, errkey.Connect.Errorf("rank %d has no route to %v", st.Rank, st.Procs.Name(peer)))
	}
}

// groupUser gives a group's links to the rank's net, under the peers of its members.
type groupUser struct {
	net   *bml.Net
	peers []int // by member; -1 for one that other btls serve
}

func (u *groupUser) AttachGroup(h *btl.Ring, members []int, route bml.Route) error {
	if len(members) == 1 {
		return h.Close() // the rank has a ring to itself already
	}
	peers := make([]int, len(members))
	for slot, member := range members {
		peers[slot] = -1
		if member >= 0 {
			peers[slot] = u.peers[member]
		}
	}
	return u.net.AttachGroup(h, peers, route)
}

func (u *groupUser) Attach(member int, l btl.Link, route bml.Route) error {
	return u.net.Attach(u.peers[member], l, route)
}

// lost ignores a failed dial to a peer that has dialled this rank meanwhile. No
// barrier keeps another job from closing its btls before that dial is over.
func (u *groupUser) lost(st *Stack) func(member int, cause error) {
	return func(member int, cause error) {
		if peer := u.peers[member]; !u.net.Endpoint(peer).Linked() {
			st.Engine.FailPeer(peer, cause)
		}
	}
}
