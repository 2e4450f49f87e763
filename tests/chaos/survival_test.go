package chaos

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mpi"
)

var survivalRuns = flag.Int("survivals", 12, "the number of runs in which the survivors replace the dead")

// stopVar names the file whose making ends the rounds of a job that survives.
const stopVar = "GOMCA_CHAOS_STOP" // the prefix takes it to other hosts

// progress is what the rounds so far have come to. Every rank has a copy.
type progress struct {
	Rounds int
	Digest uint64
}

func contribution(round, rank int) uint64 { return rand.NewPCG(uint64(round), uint64(rank)).Uint64() }

func (p progress) after(sum uint64) progress { return progress{p.Rounds + 1, p.Digest*31 + sum} }

// runSurvivor is the program of the job, and of its replacements.
func runSurvivor(world *mpi.Comm, seed uint64) error {
	if err := mpi.BufferAttach(1 << 30); err != nil {
		return err
	}
	c := world.Rejoin()
	if c == nil {
		c = world
		fmt.Println(saysReady)
	}
	for done := new(progress); ; {
		err := runRounds(c, seed, done)
		if errors.Is(err, mpi.ErrProcFailed) || errors.Is(err, mpi.ErrRevoked) {
			_ = c.Revoke() // Repair reports it
		} else if err != nil {
			fault("%v", err)
		}
		if all, failure := c.Agree(err == nil); all && failure == nil {
			fmt.Printf("%d ranks made %d rounds, and got %d\n", c.Size(), done.Rounds, done.Digest)
			return nil
		}
		c, err = c.Repair(mpi.Command{})
		if err != nil {
			fault("%v", err)
		}
	}
}

func runRounds(c *mpi.Comm, seed uint64, done *progress) error {
	all := make([]progress, c.Size())
	if err := mpi.Allgather(c, []progress{*done}, all); err != nil {
		return err
	}
	*done = slices.MaxFunc(all, func(a, b progress) int { return a.Rounds - b.Rounds })
	for {
		key := uint64(done.Rounds)
		d := dice{rand.New(rand.NewPCG(seed, key)), rand.New(rand.NewPCG(seed+uint64(c.Rank())+1, key))}
		if err := messages(c, d); err != nil {
			return err
		}
		if err := collectiveOn(c, d); err != nil {
			return err
		}
		sums := []uint64{contribution(done.Rounds, c.Rank()), 0}
		if _, err := os.Stat(os.Getenv(stopVar)); err == nil {
			sums[1] = 1
		}
		if err := mpi.Allreduce(c, sums, sums, mpi.Sum); err != nil {
			return err
		}
		*done = done.after(sums[0])
		if sums[1] > 0 {
			return nil
		}
	}
}

// TestSurvival kills ranks, plugins and agents, some of them during the repair that
// follows an earlier kill, or as the job ends.
func TestSurvival(t *testing.T) {
	s := newSite(t)
	all := slices.DeleteFunc(setups(), func(s setup) bool { return !s.survives })
	seed, kept := *firstSeed, regexp.MustCompile(*only)
	if seed == 0 {
		seed = rand.Uint64N(1e9)
	}
	for runs := 0; runs < *survivalRuns; seed++ {
		r := rand.New(rand.NewPCG(seed, 3))
		setup := pick(r, all...)
		name := fmt.Sprintf("%d/%s", seed, setup.name)
		if !kept.MatchString(name) {
			continue
		}
		runs++
		if !t.Run(name, func(t *testing.T) { s.survive(t, seed, r, setup) }) {
			t.Logf("to run it again: go test ./tests/chaos -run Survival -seed %d -survivals 1 -count 20", seed)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%6d %s", s.counts[name], name)
	}
}

func (s *site) survive(t *testing.T, seed uint64, r *rand.Rand, setup setup) {
	ranks, kills, roles := 4+r.IntN(2), 1+r.IntN(3), []role{rank, rank, rank}
	if setup.hosts {
		kills, roles = min(kills, 2), append(roles, agent) // so that one of the first ranks is left
	}
	if setup.plugins && !strings.HasPrefix(setup.name, "sm") { // sm's has gone by now
		roles = append(roles, plugin)
	}
	stop := filepath.Join(t.TempDir(), "stop")
	job := s.job(t, seed, ranks, setup)
	job.Env = append(job.Env, "OMPI_MCA_mpi_ft_enable=1", stopVar+"="+stop, "GOMAXPROCS="+pick(r, "1", "1", "2", "4"))
	job.Timeout = 2 * time.Minute
	running := job.Start(t)
	began := time.Now()
	running.Await(saysReady, ranks)
	repairTime := 2 * time.Since(began) // about as long, under any load
	endRounds := func() {
		if err := os.WriteFile(stop, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var killed []victim
	for i := range kills {
		time.Sleep(time.Duration(r.Int64N(int64(pick(r, time.Millisecond, repairTime/2, repairTime)))))
		wanted := pick(r, roles...)
		if i > 0 && wanted == agent {
			wanted = rank // the host may have none any more
		}
		v := choose(running, r, wanted, 0)
		if i == kills-1 && wanted == rank && r.IntN(4) == 0 {
			endRounds()
			time.Sleep(time.Duration(r.Int64N(int64(10 * time.Millisecond))))
		}
		v = v.signal(running, syscall.SIGKILL)
		if v.pid != 0 {
			killed = append(killed, v)
			s.counts["killed: "+string(v.role)]++
		}
	}
	endRounds()
	result := running.Wait() // which also fails the test for a hang, or a process or file left over
	s.checkSharedMemory(t)
	checkAnswer(t, result, ranks, killed)
	s.counts["runs"]++
	s.counts["by transport: "+setup.name]++
	s.counts["replacements whose repair a later kill spoilt"] += strings.Count(result.Stderr, "a replacement is stopping")
}

var (
	answerLine   = regexp.MustCompile(`(?m)^\d+ ranks made (\d+) rounds.*$`)
	expelledLine = regexp.MustCompile(`pid (\d+) on \S+ was killed, since`)
)

// checkAnswer allows for ranks that were killed after the last agreement, and so have not printed.
func checkAnswer(t *testing.T, result jobtest.Result, ranks int, killed []victim) {
	answers := answerLine.FindAllStringSubmatch(result.Stdout, -1)
	if result.Status != 0 || len(answers) < max(ranks-len(killed), 1) || len(answers) > ranks ||
		strings.Contains(result.Stderr, faultMark) || strings.Contains(result.Stderr, "goroutine ") {
		t.Fatalf("want an answer after the deaths of %+v: %v", killed, result)
	}
	// A rank that is slow to die may be killed again, but one that nothing has harmed must not be.
	for _, expelled := range expelledLine.FindAllStringSubmatch(result.Stderr, -1) {
		if !slices.ContainsFunc(killed, func(v victim) bool { return v.role != rank || strconv.Itoa(v.pid) == expelled[1] }) {
			t.Fatalf("only %+v were killed: %v", killed, result)
		}
	}
	rounds, _ := strconv.Atoi(answers[0][1])
	var want progress
	for want.Rounds < rounds {
		var sum uint64
		for rank := range ranks {
			sum += contribution(want.Rounds, rank)
		}
		want = want.after(sum)
	}
	for _, answer := range answers {
		if answer[0] != fmt.Sprintf("%d ranks made %d rounds, and got %d", ranks, want.Rounds, want.Digest) {
			t.Fatalf("want %+v from %d ranks, after the deaths of %+v: %v", want, ranks, killed, result)
		}
	}
}
