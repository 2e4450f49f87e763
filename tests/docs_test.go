package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// page is a file of the manual, by its path from the module's root.
type page string

const (
	readme    page = "README.md"
	reference page = "docs/parameter-reference.md" // mcainfo's tests hold it to the declarations
)

func manual(t *testing.T) []page {
	paths, err := filepath.Glob(filepath.Join(jobtest.Root(), "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("found no page", err)
	}
	pages := []page{readme}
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
	known := append(find("`(\\w+)`", reference.text()), "mpi_shared_memory", "mpi_minimum_memory_alignment", "mpi_f08") // the MPI standard's words, which look like some
	for _, names := range find(`(?m)^\|([^|]*)\| (?:counter|level|timer) \|`, page("docs/mpi-t.md").text()) {           // statistics are named as parameters are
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
				if err := os.WriteFile(program+".go", []byte(source), 0o600); err != nil {
					t.Fatal(err)
				}
				command(t, jobtest.Root(), nil, "go", "build", "-ldflags=-w", "-o", program, program+".go")
				jobtest.Run(t, jobtest.Mcarun(t), "-n", "4", program).Succeeded(t)
			})
		}
	}
}

func installCommands(t *testing.T) (bin string) {
	return jobtest.Install(t, "cmd/mcarun", "cmd/mcainfo", "plugins/mca_btl_sm")
}

func TestDocsReadmeCommandsRun(t *testing.T) {
	t.Parallel()
	env := []string{"BIN=" + installCommands(t)}
	lines := find(`(?m)^bin/(mca(?:run|info) .*)`, readme.text())
	if len(lines) == 0 {
		t.Fatal("the README shows no command")
	}
	for _, line := range lines {
		job := jobtest.Job{Argv: []string{"sh", "-c", `"$BIN"/` + line}, Env: env, Dir: jobtest.Root(), Timeout: 5 * time.Minute} // go run may compile
		if job.Run(t).Succeeded(t) == "" {
			t.Errorf("%s printed nothing", line)
		}
	}
	for _, target := range find("(?m)(?:^|`)make ([a-z]+)", readme.text()) {
		if !strings.Contains(page("Makefile").text(), "\n"+target+":") {
			t.Errorf("the Makefile has no target %s", target)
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
	for _, list := range find(`--mca ((?:btl|pml|spml|coll) [\w,]+)`, line) {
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

// Most lines need hosts or a program of the user's, so mcarun only plans the job.
func TestDocsCommandLinesAreAccepted(t *testing.T) {
	t.Parallel()
	const commands = `mcarun() { "$BIN"/mcarun --dry-run "$@"; }; mcainfo() { "$BIN"/mcainfo "$@"; }; `
	bin, dir, seen := installCommands(t), t.TempDir(), map[string]bool{}
	hosts := page("docs/clusters.md").blocks("")[0]
	if err := os.WriteFile(filepath.Join(dir, "hosts"), []byte(hosts), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, p := range manual(t) {
		for _, line := range p.commandLines() {
			if seen[line] {
				continue
			}
			seen[line] = true
			job := jobtest.Job{Argv: []string{"bash", "-c", commands + line}, Env: append(assumeLinked(p, line), "BIN="+bin), Dir: dir}
			if result := job.Run(t); result.Status != 0 || result.Stderr != "" {
				t.Errorf("%s: %s\n%s", p, line, result.Stderr)
			}
		}
	}
	if len(seen) == 0 {
		t.Error("the manual shows no command")
	}
}
