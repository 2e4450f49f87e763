package chaos

import (
	"cmp"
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
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mpi"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first run's seed, or 0 for a random one")
	maxRuns   = flag.Int("runs", 0, "the number of runs, in place of -time")
	only      = flag.String("only", "", "a regular expression for the names of the runs to keep, such as tcp.*kill-plugin")
	runTime   = flag.Duration("time", 10*time.Second, "how long to go on")
)

// bound is how soon after a kill the job must be gone.
const bound = 2 * time.Second

const seedVar = "CHAOS_SEED"

func TestMain(m *testing.M) {
	if seed, err := strconv.ParseUint(os.Getenv(seedVar), 10, 64); err == nil {
		if os.Getenv(stopVar) != "" {
			mpi.Main(func(world *mpi.Comm) error { return runSurvivor(world, seed) })
		} else {
			runRank(seed)
		}
		return
	}
	m.Run()
}

// setup is a transport in a placement.
type setup struct {
	name  string
	env   func(testing.TB) []string
	hosts bool
	// plugins run at least while the job starts.
	plugins  bool
	survives bool // its components can outlive a rank
}

func setups() (all []setup) {
	for _, placement := range []string{"auto", "linked", "plugin"} {
		for _, transport := range []string{"sm", "tcp", "hosts"} {
			env := []string{"OMPI_MCA_mca_base_placement=" + placement}
			if transport == "tcp" {
				env = append(env, "OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo")
			}
			all = append(all, setup{transport + "-" + placement, func(testing.TB) []string { return env }, transport == "hosts", placement != "linked", placement != "plugin"})
		}
	}
	for _, run := range fabrics.Runs("pml", "btl", "spml") {
		all = append(all, setup{name: run.String(), env: run.Env, plugins: run.Relayed})
	}
	return all
}

// blow is a fault: a process is stopped for a while, or killed, or both befall two.
type blow struct{ stop, kill role }

func (b blow) String() string {
	switch {
	case b == blow{}:
		return "none, as it came too late"
	case b.stop == "":
		return "kill-" + string(b.kill)
	case b.kill == "":
		return "stop-" + string(b.stop)
	}
	return fmt.Sprintf("stop-%s-kill-%s", b.stop, b.kill)
}

func (s setup) blows() []blow {
	all := []blow{{kill: rank}, {kill: rank}, {kill: launcher}, {stop: rank}, {stop: launcher}, {stop: rank, kill: rank}}
	if s.plugins {
		all = append(all, blow{kill: plugin}, blow{kill: plugin}, blow{kill: plugin}, blow{stop: plugin})
	}
	if s.hosts {
		all = append(all, blow{kill: agent}, blow{kill: agent}, blow{kill: agent}, blow{stop: agent})
	}
	return all
}

// strike returns the processes that the blow has reached.
func (b blow) strike(running *jobtest.Running, r *rand.Rand, when moment) (stopped, killed victim) {
	upTo := func(limit time.Duration) time.Duration { return time.Duration(r.Int64N(int64(limit))) }
	delay, pause := upTo(when.limit), upTo(100*time.Millisecond)
	if when.word == "" {
		time.Sleep(delay)
	}
	stopped = choose(running, r, b.stop, 0) // which takes longer than a shutdown
	killed = choose(running, r, b.kill, stopped.pid)
	if when.word != "" {
		running.Await(when.word, 1)
		time.Sleep(delay)
	}
	stopped = stopped.signal(running, syscall.SIGSTOP)
	if stopped.pid != 0 {
		time.Sleep(pause)
	}
	return stopped, killed.signal(running, syscall.SIGKILL)
}

// moment is the time after which a blow falls: at most limit after a word has
// been printed, or after the start.
type moment struct {
	name, word string
	limit      time.Duration
}

var moments = []moment{
	{"start-up", "", 100 * time.Millisecond},
	{"traffic", saysReady, trafficTime},
	{"shutdown", saysLeaving, 3 * time.Millisecond},
}

// site is what the runs share.
type site struct {
	mcarun  string
	cluster *cluster.Cluster // nil if this user cannot make one
	counts  map[string]int
	// startUps holds how long each setup last took to be ready, which load changes tenfold.
	startUps map[string]time.Duration
}

func newSite(t *testing.T) *site {
	s := &site{startUps: map[string]time.Duration{}, counts: map[string]int{}, mcarun: jobtest.Mcarun(t, "mca_btl_self", "mca_btl_sm", "mca_btl_tcp", "mca_pml_ob1", "mca_spml_direct")}
	if cluster.Possible() {
		s.cluster = cluster.New(t, 2)
		s.cluster.StartShell()
		s.cluster.Hosts[0].Shell("mount -n -t tmpfs shm /dev/shm") // so that all there is the job's
	}
	return s
}

func TestChaos(t *testing.T) {
	s := newSite(t)
	all := setups()
	for _, setup := range all {
		setup.env(t) // builds its plugin, before the clock starts
	}
	seed, kept := *firstSeed, regexp.MustCompile(*only)
	if seed == 0 {
		seed = rand.Uint64N(1e9)
	}
	for runs, began := 0, time.Now(); runs < *maxRuns || *maxRuns == 0 && time.Since(began) < *runTime; seed++ {
		r := rand.New(rand.NewPCG(seed, 2))
		setup := pick(r, all...)
		b, when := pick(r, setup.blows()...), pick(r, moments...)
		if setup.name == "sm-auto" && (b.stop == plugin || b.kill == plugin) {
			when = moments[0] // it has none later
		}
		name := fmt.Sprintf("%d/%s/%s/%s", seed, setup.name, b, when.name)
		if !kept.MatchString(name) {
			continue
		}
		runs++
		if !t.Run(name, func(t *testing.T) { s.run(t, seed, r, setup, b, when) }) {
			t.Logf("to run it again, with the same build tags and variables: go test ./tests/chaos -seed %d -runs 1 -count 20", seed)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%6d %s", s.counts[name], name)
	}
}

func (s *site) job(t *testing.T, seed uint64, ranks int, setup setup) jobtest.Job {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	job := jobtest.Job{Argv: []string{s.mcarun, "-n", strconv.Itoa(ranks), "-x", fmt.Sprint(seedVar, "=", seed), self}}
	if setup.hosts {
		if s.cluster == nil {
			jobtest.Skip(t, "needs the right to make namespaces, as root has")
		}
		job.Argv = slices.Insert(job.Argv, 1, "--host", s.cluster.List(), "--map-by", "node")
	}
	if s.cluster != nil {
		job = s.cluster.Hosts[0].Job(job.Argv...)
	}
	job.Env = append(job.Env, setup.env(t)...)
	return job
}

// checkSharedMemory looks for what a C library has left.
func (s *site) checkSharedMemory(t *testing.T) {
	if s.cluster == nil {
		return
	}
	left, _ := filepath.Glob(s.cluster.Hosts[0].Path("/dev/shm/*"))
	for _, path := range left {
		t.Errorf("the job left %s in /dev/shm", filepath.Base(path))
		os.RemoveAll(path)
	}
}

func (s *site) run(t *testing.T, seed uint64, r *rand.Rand, setup setup, b blow, when moment) {
	ranks := 2 + r.IntN(3)
	job := s.job(t, seed, ranks, setup)
	job.Env = append(job.Env, "GOMAXPROCS="+pick(r, "1", "1", "2", "4"))
	running := job.Start(t)
	if began := time.Now(); when.word != "" {
		running.Await(saysReady, 1)
		s.startUps[setup.name] = time.Since(began)
	} else {
		when.limit = cmp.Or(s.startUps[setup.name], when.limit)
	}
	stopped, killed := b.strike(running, r, when)
	killedAt := time.Now()
	var resumeAfter time.Duration
	if killed.pid != 0 {
		resumeAfter = 2 * bound // the job must end around a stopped rank, unless the kill came too late to matter
	}
	if stopped.pid != 0 {
		defer time.AfterFunc(resumeAfter, func() { running.TrySignal(stopped.pid, syscall.SIGCONT) }).Stop()
	}
	result := running.Wait() // which also fails the test for a hang, or a process or file left over
	took := time.Since(killedAt)
	s.checkSharedMemory(t)

	outcome := "right data"
	switch {
	case strings.Contains(result.Stderr, faultMark):
		t.Fatal(result)
	case result.Status == 0 && strings.Count(result.Stdout, saysVerified) == ranks:
		if killed.pid == 0 && result.Stderr != "" {
			t.Fatalf("nothing was killed, so want a quiet success: %v", result)
		}
	case killed.pid == 0 || result.Status == 0:
		t.Fatalf("want right data: %v", result)
	case !killed.cause().MatchString(result.Stderr):
		t.Fatalf("%+v was killed, which is not given as the cause: %v", killed, result)
	case took > bound:
		t.Fatalf("the job was gone only %v after %+v was killed: %v", took, killed, result)
	default:
		outcome = "true cause"
	}
	struck := blow{stopped.role, killed.role}.String()
	for _, name := range []string{"runs", "by fault: " + struck + ": " + outcome, "by transport: " + setup.name, "by moment: " + when.name} {
		s.counts[name]++
	}
}
