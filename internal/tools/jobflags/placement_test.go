package jobflags

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gomca/gomca/internal/cpus"
)

// small has two packages of two cores, and the threads of core N are N and N+4. It reports no cache.
var small = cpus.Topology{
	cpus.HWThread: {{0}, {4}, {1}, {5}, {2}, {6}, {3}, {7}},
	cpus.Core:     {{0, 4}, {1, 5}, {2, 6}, {3, 7}},
	cpus.NUMA:     {{0, 1, 4, 5}, {2, 3, 6, 7}},
	cpus.Package:  {{0, 1, 4, 5}, {2, 3, 6, 7}},
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(text), 0o755))
	return path
}

// wantPlacement checks a map, or after "!" a part of an error.
func wantPlacement(t *testing.T, line, want string, settings ...string) {
	t.Helper()
	got, err := place(small, line, settings...)
	if text, fails := strings.CutPrefix(want, "!"); fails && (err == nil || !strings.Contains(err.Error(), text)) || !fails && got != want {
		t.Errorf("%s %q: got %q (%v), want %q", line, settings, got, err, want)
	}
}

func TestBeyondOpenMPI(t *testing.T) {
	for line, want := range map[string]string{
		// Unless a unit is named, ranks divide their host.
		"-H a:2":                           "a:0-1,4-5 a:2-3,6-7",
		"-H a:2,b:1 --map-by node":         "a:0-1,4-5 b: a:2-3,6-7",
		"-H a,b -N 2 --map-by node":        "a:0-1,4-5 b:0-1,4-5 a:2-3,6-7 b:2-3,6-7",
		"-H a:* --map-by socket":           "a:0-1,4-5 a:0-1,4-5 a:2-3,6-7 a:2-3,6-7",
		"-H a:* --map-by slot:PE=2":        "a:0-1,4-5 a:2-3,6-7",
		"-H a --map-by ppr:1:package:pe=2": "a:0-1,4-5 a:2-3,6-7",

		// What does not fit on cores goes on threads, and then shares them.
		"-H a -n 5 --bind-to core":               "a:0 a:4 a:1 a:2 a:3",
		"-H a -n 9 --map-by slot --bind-to core": "a:0 a:4 a:1 a:5 a:2 a:6 a:3 a:7 a:0",
		"-H a -n 3 --map-by slot:PE=2":           "a:0,4 a:1,5 a:2,6",
		"-H a -n 1 --map-by slot:PE=3":           "a:0-2,4-6",
		"-H a -n 9 --map-by numa":                strings.TrimSpace(strings.Repeat("a: ", 9)),

		"-H a:2 --map-by core:PE=2":                              "a:0-1,4-5 a:2-3,6-7",
		"-H a:3 --map-by core --bind-to socket":                  "a:0-1,4-5 a:0-1,4-5 a:2-3,6-7",
		"-H a:2 --cpu-set 1,3 --bind-to core":                    "a:1,5 a:3,7",
		"-H a:2 --cpu-list 3,1 --bind-to cpu-list:ordered":       "a:3,7 a:1,5",
		"-H a:2 --cpu-list 1 --bind-to none -n 2":                "a:1,5 a:1,5",
		"-H a:4 --map-by socket:PE=1,span --rank-by core":        "a:0,4 a:1,5 a:2,6 a:3,7",
		"-H a:4 --map-by socket --rank-by socket --bind-to core": "a:0,4 a:2,6 a:1,5 a:3,7",
		"-H a:3,localhost:3 --nolocal --bind-to none":            "a: a: a:",
		"-H a,b,a --map-by seq --bind-to none":                   "a: b: a:",

		// Hydra's
		"-hosts a -ppn 2 -bind-to core:2":   "a:0-1,4-5 a:2-3,6-7",
		"-hosts a -n 3 -bind-to user:0+2,5": "a:0,2 a:5 a:0,2",
		"-hosts a -n 3 -bind-to rr":         "a:0 a:1 a:2",

		"-H a -n 1 --map-by slot:PE=9":                             "!cannot bind a rank to 9 CPUs (a has 8",
		"-H a -n 1 --map-by slot:PE=9 --bind-to :overload-allowed": "!cannot bind a rank to 9 CPUs",
		"-H a -n 1 --map-by slot:PE=9 --bind-to :if-supported":     "a:",
		"-H a -n 1 --map-by package:PE=5":                          "!5 CPUs of one package",
		"-H a -n 5 --map-by slot:PE=2":                             "!room for 4",
		"-H a -n 3 --map-by slot:PE=2:corecpus":                    "!room for 2",
		"-H a -n 5 --bind-to core:no-overload":                     "!room for 4",
		"-H a:9 --bind-to core --nooversubscribe":                  "!room for 8",
		"-H a --map-by ppr:3:package:PE=2":                         "!room for 4",
		"-H a -n 3 --map-by ppr:1:package":                         "!at 1 to a package",
		"-H a --bind-to l3cache":                                   "!reports no l3cache",
		"-H a --cpu-list 2-4":                                      "!there is no core 4",
		"-H a --cpu-list 2-1":                                      "!rising range",
		"-H a -bind-to user:8":                                     "!may use CPUs 0-7",
		"-H a -bind-to socket:2":                                   "!nor a number after core",
		"-H a --map-by slot:ordered":                               "!--cpu-list",
		"-H a --map-by rankfile":                                   "!--rankfile FILE",
		"-H a --rank-by numa":                                      "!needs --map-by numa",
		"-H a,b -n 3 --map-by seq":                                 "!2 hosts left",
		"--map-by seq":                                             "!needs a list of hosts",
		"--nolocal":                                                "!leave out --nolocal",
	} {
		wantPlacement(t, line, want)
	}
}

func TestPlacementByParameters(t *testing.T) {
	const cores = "a:0,4 a:2,6 a:1,5"
	wantPlacement(t, "-H a:3", cores, "rmaps_default_mapping_policy", "package", "rmaps_default_ranking_policy", "span", "hwloc_default_binding_policy", "core")
	wantPlacement(t, "-H a:3 --map-by slot --bind-to none", "a: a: a:", "rmaps_base_mapping_policy", "slot:PE=9", "hwloc_base_binding_policy", "bad")
	wantPlacement(t, "-H a -n 2", "a:0-1,4-5 a:2-3,6-7", "rmaps_base_oversubscribe", "0", "rmaps_default_mapping_policy", ":oversubscribe", "hwloc_base_binding_policy", "")
	wantPlacement(t, "-H a -n 2 --map-by node", "!do not fit", "rmaps_default_mapping_policy", "slot:nooversubscribe")
	wantPlacement(t, "-H a:2", "a:1,4 a:1,4", "hwloc_base_cpu_set", "1-2", "hwloc_base_use_hwthreads_as_cpus", "1")
	wantPlacement(t, "-H a", "a:0-1,4-5", "rmaps_base_cpus_per_proc", "2")
	wantPlacement(t, "", "a:3,7", "orte_rankfile", write(t, "ranks", "rank 0=a slot=3"))
	wantPlacement(t, "-H a", `!bad value "rack" for rmaps_default_mapping_policy (command line)`, "rmaps_default_mapping_policy", "rack")
}

var notFirstLetter = regexp.MustCompile(`\S*?:\S* ?`)

// hostsOf returns the one-letter host of each rank.
func hostsOf(line string, settings ...string) (string, error) {
	got, err := place(small, line, settings...)
	return notFirstLetter.ReplaceAllStringFunc(got, func(rank string) string { return rank[:1] }), err
}

func TestSlots(t *testing.T) {
	for _, c := range []struct{ file, flags, want string }{ // want is empty for an error
		{"a:2\nb:0\nc", "", "aacccccccc"},
		{"a:2\nb:1", "--map-by core -n 1 true : -n 2", "aab"},
		{"a:2\nb:0\nc:1", "-n 6", "aaaacc"},
		{"a:3\nb:1", "--map-by NODE -n 4", "abaa"},
		{"a:1\nb:1", "--map-by ppr:2:node -n 0", "aabb"},
		{"a:1\nb:1", "--map-by ppr:2:node -n 5", ""},
		{"a:1", "--map-by slot:NoOversubscribe -n 2", ""},
		{"a slots=1 max_slots=2\nb:1", "-n 6", "aabbbb"},
		{"a slots=1 max_slots=2", "-n 2 true : -n 1", ""},
		{"a:0", "-n 1", ""},
		{"a:2\nb:1\nc:2", "-H +n2,+n0", "ccaa"},
		{"a:2", "-H +n1", ""},
		{"a.example:2\nb.example:1", "-H b", "b"},
		{"b slots=4\na\nb slots=4\nc", "--map-by seq -n 2 true : -n 2", "babc"},
	} {
		if got, err := hostsOf("--hostfile " + write(t, "hosts", c.file) + " " + c.flags); got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestRandomJobsKeepToSlots(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 2)), write(t, "hosts", "")
	for range 500 {
		var text string
		var slots, limits []int
		total, limit := 0, 0
		for i := range 1 + random.IntN(5) {
			slots = append(slots, 1+random.IntN(4))
			limits = append(limits, slots[i]+random.IntN(3))
			text += fmt.Sprintf("%c slots=%d max_slots=%d\n", 'a'+i, slots[i], limits[i])
			total, limit = total+slots[i], limit+limits[i]
		}
		must(0, os.WriteFile(path, []byte(text), 0o600))
		n := 1 + random.IntN(20)
		line := fmt.Sprint("--hostfile ", path, " -n ", n, " --map-by ", []string{"slot", "node", "package", "core:span"}[random.IntN(4)])
		got, err := hostsOf(line)
		if (err != nil) != (n > limit) || err == nil && len(got) != n {
			t.Fatalf("%s on\n%sgot %q, %v", line, text, got, err)
		}
		for i := range slots {
			count := strings.Count(got, string(rune('a'+i)))
			if err == nil && (count > limits[i] || n <= total && count > slots[i] || n >= total && count < slots[i]) {
				t.Fatalf("%s on\n%sgot %q", line, text, got)
			}
		}
	}
}

// asSaved returns text as different people and editors would save it.
func asSaved(text string) []string {
	return []string{
		text, strings.TrimSpace(text), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ToUpper(text),
		strings.ReplaceAll(text, " ", "\u00a0"), "# a comment\n\n" + strings.ReplaceAll(text, " ", " \t "),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	}
}

func TestRankfileAsPeopleSaveIt(t *testing.T) {
	for _, text := range append(asSaved("rank 0=a slot=0:0;1:0\nrank 1=b slot=p1\n"), "rank 1 = 'b' slot = \"1:*\" # last\nrank 0=a slot=S0:C0, 1:0") {
		wantPlacement(t, "-H a,b --rankfile "+write(t, "ranks", text), "a:0,2,4,6 b:2-3,6-7")
	}
}

func TestRankfileErrorsGiveTheLine(t *testing.T) {
	for line, cause := range map[string]string{
		"a slot=1":                   "a line is",
		"rank 1":                     "a line is",
		"rank 1=a slot=":             "a line is",
		"rank 1=a cores=1":           "a line is",
		"rank one=a slot=1":          "a rank must be",
		"rank 0=a slot=1":            "rank 0 was already placed",
		"rank 1=-oProxyCommand=x":    `"-oProxyCommand=x" is not a host name`,
		"rank 1=c slot=1":            "host c is not among a, b",
		"rank 1=+n2 slot=1":          "there is no host +n2",
		"rank 1=a slot=one":          "cannot use slot=one",
		"rank 1=a slot=1 2":          "cannot use slot=1 2",
		"rank 1=a slot=3-1":          "rising range",
		"rank 1=a slot=0-9999999999": "rising range",
		"rank 1=a slot=4":            "there is no core 4",
		"rank 1=a slot=2:0":          "there is no package 2",
		"rank 1=a slot=1:2":          "that package has 2",
		"rank 1=a slot=0-1":          "another rank has CPU 0",
	} {
		path := write(t, "ranks", "rank 0=a slot=0\r\n\r\n"+line+"\r\n")
		wantPlacement(t, "-H a,b --rankfile "+path, "!"+path+":3: ")
		wantPlacement(t, "-H a,b --rankfile "+path, "!"+cause)
	}
	wantPlacement(t, "--rankfile "+write(t, "ranks", "rank 0=a\nrank 2=a"), "!no line places rank 1")
	wantPlacement(t, "--rankfile "+write(t, "ranks", ""), "!no line places rank 0")
	wantPlacement(t, "-n 2 --rankfile "+write(t, "ranks", "rank 0=a"), "!places only 1")
}
