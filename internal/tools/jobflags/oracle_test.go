package jobflags

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

var update = flag.Bool("update", false, "record Open MPI's maps in testdata")

const refused = "refused"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func linesOf(path string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n")
}

func machineXML(name string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/" + name + ".xml.gz")))))))
}

func machine(name string) cpus.Topology { return must(cpus.ParseXML(string(machineXML(name)))) }

// makeJob reads a command line, whose last program is left out, under settings that are pairs of name and value.
func makeJob(line string, settings ...string) (job launch.Job, err error) {
	var programs []Program
	var placement Placement
	for part := range strings.SplitSeq(line, " true : ") {
		var program Program
		fs := cli.NewFlagSet("test")
		program.Declare(fs)
		placement.Declare(fs)
		if _, err := cli.Parse(fs, strings.Fields(part)); err != nil {
			return job, err
		}
		programs = append(programs, program)
		job.Apps = append(job.Apps, launch.App{Argv: []string{"true"}})
	}
	return job, Apply(&job, params.Of(settings...).Scope(""), programs, placement, "/opt")
}

var bindingLine = regexp.MustCompile(`\[(\S+)\] rank (\d+) is (?:bound to CPUs (\S+)|not bound)`)

// place returns "HOST:CPUS" for each rank, with no CPUs for one that is not bound.
func place(topology cpus.Topology, line string, settings ...string) (string, error) {
	job, err := makeJob(line, settings...)
	if err != nil {
		return "", err
	}
	job.ReportBindings = true
	preview, err := launch.DryRun(job, topology)
	if err != nil {
		return "", err
	}
	matches := bindingLine.FindAllStringSubmatch(preview.String(), -1)
	ranks := make([]string, len(matches))
	for _, m := range matches {
		ranks[must(strconv.Atoi(m[2]))] = m[1] + ":" + m[3]
	}
	return strings.Join(ranks, " "), nil
}

// physical turns a recorded map into what place returns. Open MPI prints logical numbers
// only for cores that have threads, and otherwise the kernel's.
func physical(topology cpus.Topology, recorded string) string {
	hasThreads := len(topology[cpus.Core]) < len(topology[cpus.HWThread])
	ranks := strings.Fields(recorded)
	for i, rank := range ranks {
		fields := strings.Split(rank, ":")
		var bound []cpus.Set
		if len(fields) == 3 {
			for _, n := range must(cpus.ParseList(fields[2])) {
				if fields[1] == "core" && hasThreads {
					bound = append(bound, topology[cpus.Core][n])
				} else {
					bound = append(bound, cpus.Set{n})
				}
			}
		}
		ranks[i] = fmt.Sprint(fields[0], ":", cpus.Union(bound...))
	}
	return strings.Join(ranks, " ")
}

// What Open MPI refuses may run here, by the rules that TestBeyondOpenMPI covers.
func TestPlacementIsOpenMPIs(t *testing.T) {
	cases := linesOf("testdata/cases")
	for _, name := range []string{"arm-128", "hybrid-20", "opteron-64", "power-256", "xeon-32", "xeon-96"} {
		path := "testdata/" + name + ".maps"
		if *update {
			record(t, name, cases, path)
		}
		topology, recorded, compared := machine(name), linesOf(path), 0
		for i, line := range cases {
			if recorded[i] == refused {
				continue
			}
			compared++
			if got, err := place(topology, line); got != physical(topology, recorded[i]) {
				t.Errorf("%s: %s\n got %s (%v)\nwant %s", name, line, got, err, physical(topology, recorded[i]))
			}
		}
		t.Logf("%s: compared %d of %d", name, compared, len(cases))
		if compared < len(cases)/2 {
			t.Errorf("%s: Open MPI has refused most cases", name)
		}
	}
}

var (
	nodeOrRank = regexp.MustCompile(`Data for node: (\S+)|Process rank: (\d+) Bound: (.*)`)
	boundUnits = regexp.MustCompile(`\[(core|hwt):L?([\d,-]+)\]`)
)

func record(t *testing.T, name string, cases []string, path string) {
	mpirun := filepath.Join(cmp.Or(os.Getenv("PEERS"), os.ExpandEnv("$HOME/.cache/gomca-peers")), "ompi", "bin", "mpirun")
	xml := filepath.Join(t.TempDir(), "machine.xml")
	must(0, os.WriteFile(xml, machineXML(name), 0o600))
	var maps []string
	for _, line := range cases {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		flags := "--allow-run-as-root --prtemca plm_ssh_agent false --do-not-launch --display map --prtemca hwloc_use_topo_file " + xml
		output, _ := exec.CommandContext(ctx, mpirun, strings.Fields(flags+" "+line+" true")...).Output() // without a map, it has refused
		cancel()
		maps = append(maps, cmp.Or(readMap(string(output)), refused))
	}
	must(0, os.WriteFile(path, []byte(strings.Join(maps, "\n")+"\n"), 0o644))
}

func readMap(output string) string {
	var ranks []string
	host := ""
	for _, m := range nodeOrRank.FindAllStringSubmatch(output, -1) {
		if m[1] != "" {
			host = m[1]
			continue
		}
		rank := must(strconv.Atoi(m[2]))
		ranks = append(ranks, make([]string, max(rank+1-len(ranks), 0))...)
		ranks[rank] = host
		var lists []string
		for _, bound := range boundUnits.FindAllStringSubmatch(m[3], -1) {
			lists = append(lists, bound[2])
			ranks[rank] = host + ":" + bound[1] + ":" + strings.Join(lists, ",")
		}
	}
	return strings.Join(ranks, " ")
}
