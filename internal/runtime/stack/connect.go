package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/registry"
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
	Coll string // its colls and their tuning
}

// Connect adds the members of a group to the table of processes, together with every
// other member, and returns the peer of each. Those that were known keep their peers
// and their links. The loss of a new peer fails nothing until it is given to Hold.
//
// For the btls the group is a job of its own, with modules of its own. So every btl
// serves it as it is, and new peers on this host get shared memory.
func (st *Stack) Connect(ctx context.Context, g Group) ([]int32, error) {
	members, err := st.introduce(g)
	if err != nil {
		return nil, err
	}
	needsLinks, err := st.takeTurn(g, members)
	if err != nil {
		return nil, err
	}
	if needsLinks {
		defer st.connecting.Unlock()
		if err := st.link(ctx, g, members); err != nil {
			return nil, err
		}
	}
	st.Engine.Lock()
	defer st.Engine.Unlock()
	peers := make([]int32, len(members))
	for i, m := range members {
		peer, _ := st.Procs.Find(m.Name)
		if err := st.Engine.PeerErr(peer); err != nil {
			return nil, err
		}
		peers[i] = int32(peer)
	}
	return peers, nil
}

func (st *Stack) introduce(g Group) ([]introduction, error) {
	own := introduction{st.Procs.Name(st.Rank), st.identity.host, st.pml.Name, []byte(st.pml.Addr), st.collectives()}
	mine, err := json.Marshal(own)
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
	members, seen := make([]introduction, g.Size), map[procs.Name]bool{}
	for i, encoded := range gathered {
		m := &members[i]
		switch err := json.Unmarshal(encoded, m); {
		case err != nil:
			return nil, errkey.Mismatch.Errorf("member %d of the group runs another release than gomca %s: %w", i, mca.Version, err)
		case m.PML != own.PML:
			return nil, errkey.Mismatch.Errorf("this job selected %s, and the other pml/%s: give both the same --mca pml", st.pml.Component, m.PML)
		case m.Coll != own.Coll && m.Name.Job != own.Name.Job:
			return nil, errkey.Mismatch.Errorf("the two jobs would run collectives in different ways: give both the same --mca coll, and the same parameters coll_*")
		case seen[m.Name]:
			return nil, fmt.Errorf("rank %d of a job is in both groups", m.Name.Rank)
		}
		seen[m.Name] = true
	}
	return members, nil
}

func (st *Stack) collectives() string {
	var names []string
	for _, o := range registry.Modules[mca.Module](st.Selector, frameworks.Coll) {
		names = append(names, o.Name)
	}
	return fmt.Sprint(names, collparams.Read(st.Selector.Settings()))
}

// The votes of takeTurn, of which the highest counts.
const (
	reachesAll = iota
	lacksLinks
	busy
)

// takeTurn reports whether any member lacks a route to another, and if so returns
// with st.connecting locked on all of them. So two processes agree on the group that
// joins them. Groups that overlap would wait for each other's locks, so none waits.
func (st *Stack) takeTurn(g Group, members []introduction) (needsLinks bool, err error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		vote, locked := byte(reachesAll), st.connecting.TryLock()
		if !locked {
			vote = busy
		} else if !st.reaches(members) {
			vote = lacksLinks
		}
		vote, err = highest(g, vote)
		if err == nil && vote == lacksLinks {
			return true, nil
		}
		if locked {
			st.connecting.Unlock()
		}
		if err != nil || vote == reachesAll {
			return false, err
		}
		time.Sleep(rand.N(pause))
	}
}

// highest returns the highest vote of any member.
func highest(g Group, vote byte) (byte, error) {
	votes, err := g.Allgather([]byte{vote})
	return slices.Max(append(slices.Concat(votes...), vote)), err
}

func (st *Stack) reaches(members []introduction) bool {
	return !slices.ContainsFunc(members, func(m introduction) bool {
		_, known := st.Procs.Find(m.Name)
		return !known
	})
}

// CanConnect returns the reason why Connect reaches no other job, if there is one.
func (st *Stack) CanConnect() error {
	if _, ok := st.PML.(pml.Growable); !ok || st.Net == nil {
		return fmt.Errorf("%s cannot reach the processes of another job, as a linked pml/ob1 can: run with --mca pml ob1: %w", st.pml.Component, errors.ErrUnsupported)
	}
	return nil
}

// link gives the group btls of its own.
func (st *Stack) link(ctx context.Context, g Group, members []introduction) error {
	if err := st.CanConnect(); err != nil {
		return err
	}
	st.Reap()
	j := &joint{net: st.Net, peers: make([]int, g.Size)}
	j.Stack = newStack(Config{Selector: st.Selector.ForGroup(g.Rank, g.Size), Rank: g.Rank, Size: g.Size, Engine: st.Engine, Allgather: g.Allgather})
	if err := j.choose(); err != nil {
		return errors.Join(err, j.close())
	}
	err := st.admit(members, j)
	if err == nil {
		err = j.start(ctx, g)
	}
	st.Engine.Lock()
	defer st.Engine.Unlock()
	st.joints = append(st.joints, j)
	if err != nil {
		for _, peer := range j.served() {
			st.Engine.FailPeer(peer, err)
		}
	}
	return err
}

// admit gives each new member a peer, whose route is the joint.
func (st *Stack) admit(members []introduction, j *joint) error {
	st.Engine.Lock()
	defer st.Engine.Unlock()
	var added []mca.Peer
	for i, m := range members {
		j.peers[i] = -1
		if _, known := st.Procs.Find(m.Name); known {
			continue
		}
		peer := st.Procs.Add(procs.Proc{Name: m.Name, Host: string(m.Host)})
		added = append(added, mca.Peer{Rank: peer, SameHost: string(m.Host) == string(st.identity.host), Addr: string(m.Addr)})
		j.peers[i] = peer
		st.foreign[peer] = &foreigner{router: j.router, member: i}
		st.Engine.Outlive(peer, true)
	}
	st.Net.Grow(st.Procs.Len())
	st.Net.OnLeave(st.peerLeft)
	j.router.setUser(btl.LanePML, j)
	j.router.lost = j.lost
	return st.PML.(pml.Growable).AddPeers(added)
}

// dialPeer asks for a link for the pml. It is called with the engine locked.
func (st *Stack) dialPeer(peer int) {
	if f := st.foreign[peer]; f != nil {
		f.router.dialer(btl.LanePML)(f.member)
	} else if peer < st.Size {
		st.router.dialer(btl.LanePML)(peer)
	} else {
		st.Engine.FailPeer(peer, errkey.Connect.Errorf("rank %d has no route to %v", st.Rank, st.Procs.Name(peer)))
	}
}
