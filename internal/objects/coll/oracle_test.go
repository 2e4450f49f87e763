package coll_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/runtime/builtin/collparams"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
	"github.com/gomca/gomca/params"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the property tests")
	jobRanks = flag.Int("ranks", 9, "ranks of the property tests; trees are chosen from 17")
)

// setting is a way to run collectives.
type setting struct {
	name  string
	hosts func(rank int) int
	tune  func(*collparams.Tuning)
}

func oneHost(int) int          { return 0 }
func consecutive(rank int) int { return (rank + 1) / 4 }
func dealt(rank int) int       { return rank % 3 }

func withoutSegment(t *collparams.Tuning) { t.Shared = false }

var settings = []setting{
	{"shared", oneHost, func(*collparams.Tuning) {}},
	{"messages", oneHost, withoutSegment},
	{"hosts", consecutive, func(*collparams.Tuning) {}},
	{"hosts dealt out", dealt, func(*collparams.Tuning) {}},
	{"hosts without segments", consecutive, withoutSegment},
	{"rules", oneHost, func(t *collparams.Tuning) {
		var pairs []string
		for _, name := range collparams.Collectives() {
			algorithms := collparams.Algorithms(name)
			pairs = append(pairs, "coll_"+name+"_rules", algorithms[0]+":bytes=9-200,"+algorithms[len(algorithms)-1]+":ranks=3-:bytes=2k-")
		}
		t.Rules = collparams.Read(params.Of(pairs...)).Rules
	}},
	{"first algorithms", oneHost, naming(map[coll.Kind]string{
		coll.Barrier: basic.Dissemination, coll.Bcast: basic.Binomial, coll.Reduce: basic.Binomial, coll.Allreduce: basic.RecursiveDoubling,
		coll.Gather: basic.Linear, coll.Scatter: basic.Linear, coll.Allgather: basic.Ring, coll.Allgatherv: basic.Ring, coll.Alltoall: basic.Linear,
		coll.ReduceScatter: basic.Linear, coll.ReduceScatterBlock: basic.Linear, coll.Scan: basic.Linear, coll.Exscan: basic.Linear,
	})},
	{"second algorithms", oneHost, naming(map[coll.Kind]string{
		coll.Bcast: basic.ScatterAllgather, coll.Reduce: basic.ScatterGather, coll.Allreduce: basic.ScatterAllgather,
		coll.Gather: basic.Binomial, coll.Scatter: basic.Binomial, coll.Allgather: basic.Bruck, coll.Alltoall: basic.Bruck,
		coll.ReduceScatter: basic.RecursiveDoubling, coll.ReduceScatterBlock: basic.RecursiveDoubling,
		coll.Scan: basic.RecursiveDoubling, coll.Exscan: basic.RecursiveDoubling,
	})},
}

func naming(algorithms map[coll.Kind]string) func(*collparams.Tuning) {
	return func(t *collparams.Tuning) {
		for kind, name := range algorithms {
			t.Algorithms[kind] = name
		}
	}
}

// job is a rank of a test, which makes communicators of any of the ranks.
type job struct {
	*testing.T
	process *core.Process
	random  *rand.Rand // the same on every rank
	context uint32
}

func runJob(t *testing.T, ranks int, f func(*job)) {
	mpitest.Run(t, ranks, func(t *testing.T, _ *mpi.Comm) { withProcess(t, f) })
}

func withProcess(t *testing.T, f func(*job)) {
	p, err := core.Join(nil)
	if err != nil {
		t.Fatal(err)
	}
	f(&job{T: t, process: p, random: rand.New(rand.NewPCG(*seed, 0)), context: 1000})
	if err := p.Leave(); err != nil {
		t.Fatal(err)
	}
}

func ranksFrom(first, end int) (ranks []int32) {
	for rank := first; rank < end; rank++ {
		ranks = append(ranks, int32(rank))
	}
	return ranks
}

// comm returns nil on a rank outside the group. Its limits are low, so that short
// buffers reach the algorithms for long ones.
func (j *job) comm(s setting, group []int32) *coll.Comm {
	j.context++
	place := slices.Index(group, int32(j.process.Rank()))
	if place < 0 {
		return nil
	}
	tuning := collparams.Read(j.process.Settings)
	tuning.FragmentSize, tuning.LargeSize = 1<<10, 2<<10
	s.tune(&tuning)
	var hosts []int
	for rank := range j.process.Size() {
		hosts = append(hosts, s.hosts(rank))
	}
	c := coll.New(j.process, j.context, place, group)
	c.Pretend(tuning, hosts)
	return c
}

// trials has every collective with every root, and short and long blocks.
func (j *job) trials(group, others, roots []int32) (all []*trial) {
	random := rand.New(rand.NewPCG(j.random.Uint64(), 0))
	for kind := coll.Barrier; kind <= coll.Exscan; kind++ {
		for i := range max(len(roots), 6) {
			op := operations[random.IntN(len(operations))]
			bytes := []int{20_000, 24, 2000, 0, 250, 8000, 60, 8, 700}[i%9]
			if kind >= coll.Gather && kind <= coll.Alltoallv || kind == coll.ReduceScatterBlock || kind == coll.ReduceScatter {
				bytes /= 1 + len(roots)/2
			}
			all = append(all, &trial{
				seed: random.Uint64(), kind: kind, root: roots[(i+int(kind))%len(roots)], op: op,
				count: (bytes/2 + random.IntN(bytes+1)) / op.Size, group: group, others: others, me: int32(j.process.Rank()),
			})
		}
	}
	random.Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	return all
}

// hold runs the trials in all three forms, with several in flight at once.
func (j *job) hold(s setting, c *coll.Comm, trials []*trial) {
	var outcomes []func()
	for _, tr := range trials {
		call, verify := tr.prepare()
		var request core.Request
		var err error
		switch form := tr.seed % 8; {
		case form < 4:
			err = c.Run(call)
		case form < 7:
			request = c.Begin(call)
		default:
			var p *core.Persistent
			p, err = c.Prepare(call)
			if err == nil {
				request, err = p.Start(), p.Free()
			}
		}
		outcomes = append(outcomes, func() {
			if _, late := request.Wait(); errors.Join(err, late, verify()) != nil {
				j.Fatalf("%s: %v: %v", s.name, tr, errors.Join(err, late, verify()))
			}
		})
	}
	for _, outcome := range slices.Backward(outcomes) {
		outcome()
	}
	c.Free()
	if c.Busy() {
		j.Errorf("%s: the communicator is busy after its last collective", s.name)
	}
}

func TestCollectivesMatchASerialOracle(t *testing.T) {
	runJob(t, *jobRanks, func(j *job) {
		for _, s := range settings {
			// Each turn runs two groups side by side.
			for cut := 0; cut <= *jobRanks/2; cut++ {
				for _, group := range [][]int32{ranksFrom(0, cut), ranksFrom(cut, *jobRanks)} {
					if len(group) == 0 {
						continue
					}
					if c, trials := j.comm(s, group), j.trials(group, group, group); c != nil {
						j.hold(s, c, trials)
						if s.name == "shared" && c.HasSegment() != (len(group) > 1) {
							j.Errorf("a group of %d has a segment: %v", len(group), c.HasSegment())
						}
					}
				}
			}
		}
	})
}

func TestIntercommunicatorsMatchASerialOracle(t *testing.T) {
	const ranks = 6
	runJob(t, ranks, func(j *job) {
		for _, s := range settings[:3] {
			for _, cut := range []int{1, 3, 4} {
				group, others := ranksFrom(0, cut), ranksFrom(cut, ranks)
				if j.process.Rank() >= cut {
					group, others = others, group
				}
				c := j.comm(s, group)
				c.SetRemote(others)
				j.hold(s, c, slices.DeleteFunc(j.trials(group, others, ranksFrom(0, ranks)), func(tr *trial) bool {
					return tr.is(coll.Scan, coll.Exscan)
				}))
			}
		}
	})
}

func TestStampsWrapAround(t *testing.T) {
	const ranks = 3
	runJob(t, ranks, func(j *job) {
		for _, group := range [][]int32{ranksFrom(0, ranks), ranksFrom(0, 2)} {
			c, apart := j.comm(settings[0], group), j.comm(settings[1], group)
			var trials []*trial
			for range 5 {
				trials = append(trials, j.trials(group, group, group)...)
			}
			if c == nil {
				continue
			}
			err := errors.Join(c.Barrier(), apart.Barrier())
			c.Age()
			if errors.Join(err, apart.Barrier()) != nil {
				j.Fatal("a barrier failed")
			}
			j.hold(settings[0], c, trials)
		}
	})
}
