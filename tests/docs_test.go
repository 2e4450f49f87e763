package tests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// page is a file of the manual, by its path from the module's root.
type page string

const (
	readme       page = "README.md"
	contributing page = "CONTRIBUTING.md"
	changelog    page = "CHANGELOG.md"
	reference    page = "docs/parameter-reference.md" // mcainfo's tests hold it to the declarations
)

func manual(t *testing.T) []page {
	paths, err := filepath.Glob(filepath.Join(jobtest.Root(), "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("found no page", err)
	}
	pages := []page{readme, contributing, changelog}
	for _, name := range paths {
		pages = append(pages, page("docs/"+filepath.Base(name)))
	}
	return pages
}

func (p page) file() string { return filepath.Join(jobtest.Root(), string(p)) }

func (p page) text() string {
	text, _ := os.ReadFile(p.file()) // a missing page fails the links to it
	return string(text)
}

// prose is the page without its blocks of code.
func (p page) prose() string {
	return regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(p.text(), "")
}

func (p page) blocks(language string) []string {
	return find("(?ms)^```"+language+"\n(.*?)^```$", p.text())
}

// find returns the first group of each match.
func find(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestDocsNameRealParameters(t *testing.T) {
	const parameter = `(?:\b|OMPI_MCA_)((?:mca_base|btl|pml|spml|mtl|coll|mpi|plm|rmaps|hwloc)_[a-z0-9_]+)(?:[^\w./]|\.\s)`
	// These words of MPI, and the names of statistics, look like parameters.
	known := []string{"mpi_shared_memory", "mpi_minimum_memory_alignment", "mpi_f08", "mpi_ext", "mpi_errors_abort", "mpi_errors_return"}
	known = append(known, find("`(\\w+)`", reference.text())...)
	for _, names := range find(`(?m)^\|([^|]*)\| (?:counter|level|timer) \|`, page("docs/mpi-t.md").text()) {
		known = append(known, find("`(\\w+)`", names)...)
	}
	for _, p := range manual(t) {
		text := p.text()
		if p == "docs/open-mpi.md" { // its first columns name what gomca lacks
			text = regexp.MustCompile(`(?m)^\|[^|]*`).ReplaceAllString(text, "")
		}
		for _, name := range slices.Concat(find(parameter, text), find(`--mca ([a-z]\w*)`, text)) {
			isPrefix := func(whole string) bool { return strings.HasSuffix(name, "_") && strings.HasPrefix(whole, name) }
			if !slices.Contains(known, name) && !slices.ContainsFunc(known, isPrefix) {
				t.Errorf("%s: there is no parameter %s", p, name)
			}
		}
	}
}

func TestDocsProgramsRun(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		for _, source := range p.blocks("go") {
			if !strings.Contains(source, "func main(") {
				continue
			}
			t.Run(string(p), func(t *testing.T) {
				t.Parallel()
				program := filepath.Join(t.TempDir(), "program")
				writeFixture(t, program+".go", source)
				command(t, jobtest.Root(), nil, "go", "build", "-ldflags=-w", "-o", program, program+".go")
				jobtest.Run(t, jobtest.Mcarun(t), "-n", "4", program).Succeeded(t)
			})
		}
	}
}

func TestDocsNameRealTargets(t *testing.T) {
	help := command(t, jobtest.Root(), nil, "make", "--no-print-directory", "help")
	targets := find(`(?m)^(\w+)`, help)
	for _, p := range manual(t) {
		for _, target := range find("(?m)(?:^|`)make ([a-z0-9]+)", strings.Join(p.blocks("sh"), "")+strings.Join(find("(`[^`]*`)", p.prose()), " ")) {
			if !slices.Contains(targets, target) {
				t.Errorf("%s: the Makefile has no target %s", p, target)
			}
		}
	}
}

// commandLines returns what the page shows of mcarun and mcainfo with arguments,
// in blocks and in its text.
func (p page) commandLines() []string {
	const start = `(?:OMPI_MCA_\S+ )*mca(?:run|info) `
	lines := slices.Concat(
		find(`(?m)(?:^|[ /(])(`+start+`[^)#|>\n]*)`, strings.Join(p.blocks("sh"), "")),
		find(`(?m)^\$ (`+start+`.*)`, strings.Join(p.blocks("console"), "")),
		find("`("+start+"[^`]*)`", strings.ReplaceAll(p.prose(), "\n", " ")))
	// The first is mcarun's to run, and the second needs a running job, which tests/observe has.
	return slices.DeleteFunc(lines, func(line string) bool { return line == "mcarun --agent" || strings.HasPrefix(line, "mcainfo --job") })
}

// assumeLinked lets a line select any component that the manual has, whether or
// not this machine can build it.
func assumeLinked(p page, line string) (env []string) {
	for _, list := range find(`--mca ((?:btl|pml|spml|coll|osc|sshmem) [\w,]+)`, line) {
		framework, names, _ := strings.Cut(list, " ")
		for name := range strings.SplitSeq(names, ",") {
			placement := fmt.Sprintf("%s_%s_placement", framework, name)
			if strings.Contains(reference.text(), placement) || strings.Contains(p.text(), "mcaplugin new "+framework+" "+name) {
				env = append(env, "OMPI_MCA_"+placement+"=linked")
			}
		}
	}
	return env
}

// describeCluster writes the manual's hostfile into dir, for dry runs. The variable that
// it returns makes each host a machine with two packages of eight cores.
func describeCluster(t *testing.T, dir string) (variable string) {
	writeFixture(t, filepath.Join(dir, "hosts"), page("docs/clusters.md").blocks("")[0])
	machine := filepath.Join(dir, "machine.xml")
	writeFixture(t, machine, command(t, jobtest.Root(), nil, "gzip", "-dc", "internal/tools/jobflags/testdata/xeon-32.xml.gz"))
	return "OMPI_MCA_hwloc_use_topo_file=" + machine
}

func writeFixture(t *testing.T, path, text string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

// Most lines need hosts or a program of the user's, so mcarun only plans the job.
func TestDocsCommandLinesAreAccepted(t *testing.T) {
	t.Parallel()
	const commands = `mcarun() { "$BIN"/mcarun --dry-run "$@"; }; mcainfo() { "$BIN"/mcainfo "$@"; }; `
	bin := jobtest.Install(t, "cmd/mcarun", "cmd/mcainfo", "plugins/mca_btl_sm")
	dir, seen := t.TempDir(), map[string]bool{}
	topology := describeCluster(t, dir)
	for _, p := range manual(t) {
		for _, line := range p.commandLines() {
			if seen[line] {
				continue
			}
			seen[line] = true
			job := jobtest.Job{Argv: []string{"bash", "-c", commands + line}, Env: append(assumeLinked(p, line), "BIN="+bin, topology), Dir: dir}
			if result := job.Run(t); result.Status != 0 || result.Stderr != "" {
				t.Errorf("%s: %s\n%s", p, line, result.Stderr)
			}
		}
	}
	if len(seen) == 0 {
		t.Error("the manual shows no command")
	}
}
