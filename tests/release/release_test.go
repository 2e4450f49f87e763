package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// program is an example of 0.1.0's, with what it prints once it has checked its result.
type program struct{ command, success string }

var (
	hello = program{"hello", "Hello from rank 2"}
	heat  = program{"heat -width 60 -height 40 -steps 20", "every cell matches a serial run"}
	cg    = program{"cg -size 20", `the largest error is \d\.\de-(09|1\d)`}
	farm  = program{"farm -queens 8", "8 queens have 92 solutions"}
	sort  = program{"sort -keys 300000", "sorted 300000 keys"} // its messages are past every eager limit
	dht   = program{"dht -keys 50", "50 keys, each counted 3 times"}
	gups  = program{"gups -table 8 -updates 500", "1500 updates on 3 PEs, none lost"}
)

// job is a program on three ranks, and the components that must carry it.
type job struct {
	name     string
	program  program
	settings string
	report   []string // patterns of lines in mca_base_report
	fabric   string   // what it needs, as package fabrics names it
}

// The plugins that gomca installs, on each data path.
var installedJobs = []job{
	{name: "sm", program: sort, settings: "btl=sm", report: []string{"btl/sm +handover"}},
	{name: "tcp", program: sort, settings: "btl=tcp", report: []string{"btl/tcp +handover"}},
	{name: "ob1", program: sort, settings: "btl=sm pml_ob1_placement=plugin btl_self_placement=plugin",
		report: []string{"pml/ob1 +relay", "btl/self +handover"}},
	{name: "ob1 over tcp", program: cg, settings: "btl=tcp pml_ob1_placement=plugin", report: []string{"pml/ob1 +relay", "btl/tcp +handover"}},
	{name: "ob1 over encrypted tcp", program: sort, settings: "btl=tcp pml_ob1_placement=plugin btl_tcp_encrypt=always",
		report: []string{"pml/ob1 +relay", "btl/tcp +handover"}},
	{name: "direct", program: dht, settings: "btl=sm spml=direct", report: []string{"spml/direct +handover"}},
	{name: "direct over tcp", program: gups, settings: "btl=tcp spml=direct", report: []string{"spml/direct +handover", "btl/tcp +handover"}},
	{name: "ugni", program: sort, settings: "btl=ugni", report: []string{"btl/ugni +relay"}},
	{name: "pml ucx", program: sort, settings: "pml=ucx", report: []string{"pml/ucx +relay"}, fabric: "pml-ucx-sm"},
	{name: "spml ucx", program: dht, settings: "btl=sm spml=ucx", report: []string{"spml/ucx +relay"}, fabric: "spml-ucx-sm"},
	{name: "pml ofi", program: sort, settings: "pml=ofi pml_ofi_provider_include=tcp", report: []string{"pml/ofi +relay"}, fabric: "pml-ofi-tcp"},
	{name: "btl ofi", program: sort, settings: "btl=ofi btl_ofi_provider_include=tcp", report: []string{"btl/ofi +relay"}, fabric: "btl-ofi-tcp"},
}

// The example plugins.
var exampleJobs = []job{
	{name: "unix", program: sort, settings: "btl=unix", report: []string{"btl/unix +handover"}},
	{name: "encrypted unix", program: sort, settings: "btl=unix btl_tcp_encrypt=always", report: []string{"btl/unix +handover"}},
	{name: "delay", program: sort, settings: "btl=delay btl_delay_latency=1ms btl_delay_if_include=lo", report: []string{"btl/delay +relay"}},
	{name: "traffic", program: sort, settings: "btl=sm pml=traffic pml_traffic_output=matrix.csv", report: []string{"pml/traffic +relay"}},
	{name: "late", program: dht, settings: "btl=sm spml=late", report: []string{"spml/late +relay"}},
}

// site is today's mcarun, with programs and plugins from elsewhere.
type site struct{ mcarun, programs, plugins, cache string }

func (s site) run(t *testing.T, j job) {
	if j.fabric != "" {
		fabrics.Named(t, j.fabric)
	}
	command := strings.Fields(j.program.command)
	command[0] = filepath.Join(s.programs, command[0])
	launch := []string{s.mcarun, "-n", "3", "--mca", "mca_base_component_path", s.plugins}
	r := jobtest.Job{
		Argv:    slices.Concat(launch, mcaFlags("mca_base_report=1 btl_tcp_if_include=lo "+j.settings), command),
		Env:     append([]string{"XDG_CACHE_HOME=" + s.cache}, fabrics.Loopback...),
		Dir:     t.TempDir(),
		Timeout: 2 * time.Minute,
	}.Run(t)
	for _, pattern := range append(j.report, j.program.success) {
		if r.Status != 0 || !regexp.MustCompile(pattern).MatchString(r.Stdout+r.Stderr) {
			t.Fatalf("want a success that says %q, got %v", pattern, r)
		}
	}
	if strings.Contains(r.Stderr, "warning") {
		t.Errorf("want no warning, got %v", r)
	}
}

func (s site) runAll(t *testing.T, plugins string, jobs []job) {
	s.plugins = plugins
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) { s.run(t, j) })
	}
}

func TestRelease010(t *testing.T) {
	needHistory(t)
	rebuilt := rebuiltExamples(t)
	s := site{mcarun: jobtest.Mcarun(t), programs: rebuilt, cache: t.TempDir()}

	t.Run("programs build and run", func(t *testing.T) {
		var jobs []job
		for _, p := range []program{hello, heat, cg, farm, sort, dht, gups} {
			jobs = append(jobs, job{name: strings.Fields(p.command)[0], program: p})
		}
		s.runAll(t, t.TempDir(), jobs)
	})
	t.Run("plugin sources build and run", func(t *testing.T) {
		s.runAll(t, rebuilt, exampleJobs)
	})
	t.Run("built plugins run unchanged", func(t *testing.T) {
		s.runAll(t, releasedPlugins(t), slices.Concat(installedJobs, exampleJobs))
	})
}
