package tests

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

var runDocs = flag.Bool("docs", false, "run the manual's commands, with what make has built in the checkout")

// notRun gives the reason for each command of the manual that TestDocsCommandsRun leaves out.
var notRun = map[string]string{
	`^(sudo apt|micromamba) `:      "it installs packages",
	`^make\b`:                      ".ci/run builds and tests with these targets",
	`\bgo test .*\./`:              "it is a longer run of a suite that make test has",
	`^(docker|kubectl) `:           "it needs a Kubernetes cluster",
	`\bsrun `:                      "it needs Slurm, whose servers only the cluster tests start",
	`^mcainfo --job`:               "it needs a running job, which tests/observe has",
	`--completion zsh`:             "it is for zsh, in which the tests of cmd/mcainfo run it",
	`\bdlv |^gdb -p|go tool trace`: "it waits for a person at another terminal or a browser",
	`^perf `:                       "it needs the right to read the processor's counters",
}

var (
	// runnable has the programs that the test may start. Any other needs a decision.
	runnable = regexp.MustCompile(`^(\w+=\S+ )*((bin/)?mca\w+|mpiexec|go|cd|mkdir|export|source)\b`)
	// A job on other hosts is only planned, and a benchmark only lists its rows.
	needsHosts  = regexp.MustCompile(`^mcarun (.*--(host|dry-run).*)`)
	isBenchmark = regexp.MustCompile(`^(?:bin/)?mcabench\b( tune)?`)
)

// shellCommand is a line of an sh block, or one after a prompt in a console block.
type shellCommand struct {
	line    string
	failure string // words of mcarun's message, if the page shows that the command fails
}

func (c shellCommand) isLeftOut() bool {
	for pattern := range notRun {
		if regexp.MustCompile(pattern).MatchString(c.line) {
			return true
		}
	}
	return false
}

// shellCommands returns the page's commands in order.
func (p page) shellCommands() (commands []shellCommand) {
	for _, block := range find("(?ms)^```((?:sh|console)\n.*?)^```$", p.text()) {
		language, text, _ := strings.Cut(strings.ReplaceAll(block, "\\\n", ""), "\n")
		if language == "sh" {
			for _, line := range find(`(?m)^([^#\n].*?)(?: +# .*)?$`, text) {
				commands = append(commands, shellCommand{line: line})
			}
			continue
		}
		// The words of a message are those after its last colon, up to a comma.
		for _, match := range regexp.MustCompile(`(?m)^\$ (.*)(?:\nmcarun(?::.*)?: ([^,:\n]+))?`).FindAllStringSubmatch(text, -1) {
			commands = append(commands, shellCommand{line: match[1], failure: match[2]})
		}
	}
	return commands
}

func TestDocsCommandsAreRunOrHaveAReason(t *testing.T) {
	for _, p := range manual(t) {
		for _, c := range p.shellCommands() {
			if !c.isLeftOut() && !runnable.MatchString(c.line) {
				t.Errorf("%s: no test runs %q. Add it to runnable, or to notRun with the reason", p, c.line)
			}
		}
	}
}

// The pages take turns, since jobs that crowd each other are far slower.
func TestDocsCommandsRun(t *testing.T) {
	if !*runDocs {
		t.Skip("run by make docs")
	}
	fixtures := buildFixtures(t)
	for _, p := range manual(t) {
		commands := slices.DeleteFunc(p.shellCommands(), shellCommand.isLeftOut)
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(string(p)), func(t *testing.T) {
			reader := newReader(t, p, fixtures)
			for _, c := range commands {
				reader.run(t, c)
			}
		})
	}
}

// buildFixtures returns a directory with a small stand-in for each program that the manual's commands name.
func buildFixtures(t *testing.T) string {
	const script = `
		testdata=$GOMCA/tests/testdata/docs
		for name in solver app master worker; do ln -s "$HELLO" $name; done
		"$GOMCA/bin/mcacc" -g -o program "$testdata/program.c"
		"$GOMCA/bin/mcacc" -g -o halo "$testdata/halo.c"
		cc -o lmp "$GOMCA/abi/libmpi/testdata/hello.c" -I"$PEERS/ompi/include" -L"$PEERS/ompi/lib" -Wl,-rpath,"$PEERS/ompi/lib" -lmpi
		cp "$testdata/script.py" .
		ln -s /usr/bin/python3 python
		printf '#!/bin/sh\nexec "%s" -launcher fork -iface lo "$@"\n' "$PEERS/mpich/bin/mpiexec" >mpiexec
		chmod +x mpiexec
		mkdir -p DIR/lib && ln -s "$GOMCA/lib" DIR/lib/gomca`
	dir := t.TempDir()
	peers := cmp.Or(os.Getenv("PEERS"), os.ExpandEnv("$HOME/.cache/gomca-peers"))
	env := []string{"GOMCA=" + jobtest.Root(), "PEERS=" + peers, "HELLO=" + jobtest.Build(t, "examples/hello")}
	command(t, dir, env, "sh", "-ec", script)
	return dir
}

// reader follows one page from its top, in a home directory of its own.
type reader struct {
	dir      string
	env      []string
	topology string // the variable for dry runs
}

func newReader(t *testing.T, p page, fixtures string) *reader {
	root, home := jobtest.Root(), t.TempDir()
	command(t, home, nil, "cp", "-RP", fixtures+"/.", ".")
	for _, file := range regexp.MustCompile("(?ms)^```\\w+\n((?://|!) (\\S+\\.\\w+)\n.*?)^```$").FindAllStringSubmatch(p.text(), -1) {
		writeFixture(t, filepath.Join(home, file[2]), file[1])
	}
	modules := command(t, root, nil, "go", "env", "GOMODCACHE")
	return &reader{dir: home, topology: describeCluster(t, home), env: []string{
		"HOME=" + home, "GOMCA=" + root,
		"PATH=" + strings.Join([]string{filepath.Join(root, "bin"), fixtures, os.Getenv("PATH")}, ":"),
		// Go keeps its caches, and finds the other modules there without the network.
		"GOCACHE=" + command(t, root, nil, "go", "env", "GOCACHE"), "GOMODCACHE=" + modules,
		"GOPROXY=file://" + modules + "/cache/download", "GOSUMDB=off",
		"OMPI_MCA_mca_base_plugin_timeout=1m", // for a busy machine
		"DEBUGINFOD_URLS=",                    // or gdb may ask a server
	}}
}

func (r *reader) run(t *testing.T, c shellCommand) {
	subdir, isCd := strings.CutPrefix(c.line, "cd ")
	if isCd {
		r.dir = filepath.Join(r.dir, subdir)
		return
	}
	line, env, dir := c.line, r.env, r.dir
	switch {
	case needsHosts.MatchString(line):
		line = needsHosts.ReplaceAllString(line, "mcarun --dry-run $1")
		env = append(slices.Clone(env), r.topology)
	case isBenchmark.MatchString(line):
		line = isBenchmark.ReplaceAllString(line, "mcabench$1 --list")
	case strings.Contains(line, " ./examples/") || strings.Contains(line, " bin/examples/"):
		dir = jobtest.Root()
	}
	input := strings.NewReader("run\n") // for the rank that runs under gdb
	result := jobtest.Job{Argv: []string{"bash", "-c", line}, Env: env, Dir: dir, Stdin: input, Timeout: 10 * time.Minute}.Run(t)
	t.Logf("%5.1f s  %s", result.Elapsed.Seconds(), line)
	if c.failure != "" {
		result.Failed(t, c.failure)
	} else if result.Status != 0 {
		t.Errorf("%s: %v", line, result)
	}
}
