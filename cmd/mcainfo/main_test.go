package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
)

func TestOverview(t *testing.T) {
	s := newSite(t)
	out := s.prints("mcainfo",
		"                  Prefix: "+s.prefix+"\n",
		"                 MCA btl: probe (MCA v"+mca.Version+", API v"+mca.Version+", Component v7.8.9)\n",
		"placement: auto, data path: handover", "plugin: "+s.bin+"/mca_btl_probe (protocol 1)", "Plugin directory: "+s.bin, "MCA pml: ob1")
	if strings.Contains(out, "parameter \"") || strings.Contains(out, "\x1b") {
		t.Errorf("want no parameter and no colour, got:\n%s", out)
	}
	s.prints("mcainfo --color always", "\x1b[1m")
	s.prints("mcainfo -V", mca.Version)
	s.prints("mcainfo -h", "--show-failed")
	s.prints("mcainfo -path bindir -path sysconfdir -parseable", "path:bindir:"+s.bin+"\npath:sysconfdir:"+s.prefix+"/etc\n")
	s.prints("mcainfo --arch --hostname -c", "-linux", "Host: ", "Go version: ")
}

func TestFilters(t *testing.T) {
	s := newSite(t)
	for flags, want := range map[string]string{
		"--param btl probe":                           "btl_probe_colour",
		"--params BTL probe -l 4":                     "btl_probe_colour btl_probe_eager_limit btl_probe_priority",
		"--param btl probe --level 9 --type size_t":   "btl_probe_eager_limit",
		"--param btl base":                            "btl",
		"--param all vader -l 9 --search eager":       "btl_sm_eager_limit",
		"--param all sm -l 9 --search eager_limit":    "btl_sm_eager_limit",
		"--param btl probe --mca btl ^probe":          "btl_probe_colour",
		"--param btl probe --mca btl ^probe -s":       "",
		"--search 'COLOUR of'":                        "btl_probe_colour",
		"--search vader_fbox":                         "btl_sm_fbox_size",
		"--changed":                                   "",
		"--changed --mca opal_btl_vader_fbox_size 8k": "btl_sm_fbox_size",
	} {
		if got := strings.Join(s.json("mcainfo "+flags).names(), " "); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
	s.prints("mcainfo --param btl probe --mca btl ^probe", "MCA (-) btl probe: parameter", "add --level 9", "Valid values: one of red, green, blue")
}

func TestBadFlags(t *testing.T) {
	s := newSite(t)
	for flags, want := range map[string]string{
		"--param coll9 all":  "expected one of all, mca, abi, bootstrap, btl",
		"--param btl openib": "probe, self, sm",
		"--param btl":        "FRAMEWORK COMPONENT",
		"--level 10":         "from 1 to 9",
		"--path home":        "sysconfdir",
		"--type float":       "double",
		"--color blue":       "always",
		"--completion fish":  "bash or zsh",
		"--explian":          "did you mean --explain?",
		"eager":              "--search eager",
	} {
		s.run("mcainfo "+flags).Failed(t, want)
	}
}

func TestBadValueIsShownAndFails(t *testing.T) {
	s := newSite(t)
	result := s.run("mcainfo --changed --json --mca btl_probe_colour pink")
	result.Failed(t, `bad value "pink"`)
	s.holds("--json", result.Stdout, `"value": "pink"`, `"error": "expected one of red, green, blue"`, `"errors": [`)
}

func TestExplain(t *testing.T) {
	s := newSite(t)
	s.prints("mcainfo --explain --mca btl_probe_colour blue",
		"pml/ob1: selected", "btl/sm: selected (priority 80, linked): serves rank 1", "btl/tcp: lost: not opened",
		"btl/probe: lost: not available: the plugin has blue from command line", "spml/direct: selected")
	selection := s.json("mcainfo --explain --mca btl_tcp_priority 85 --mca btl_tcp_if_include lo").Selection
	for _, v := range selection {
		if v.Reason == "" || v.Framework == "btl" && v.Selected != (v.Name == "self" || v.Name == "tcp") {
			t.Errorf("with tcp above sm: %+v", v)
		}
	}
	s.run("mcainfo --explain --mca btl self").Failed(t, "cannot reach rank 1")
}

func TestShowFailed(t *testing.T) {
	s := newSite(t)
	s.prints("mcainfo --show-failed", "Failed plugins: none")
	path := s.write("bin/mca_btl_broken", "#!/bin/sh\necho libfoo.so is missing >&2\nexit 127\n")
	s.prints("mcainfo --show-failed", "btl/broken", path, "libfoo.so is missing")
	if out := s.prints("mcainfo --parsable", "mca:btl:broken:failed:"); strings.Contains(out, "mca:btl:broken:version") {
		t.Errorf("a plugin that fails is listed as a component:\n%s", out)
	}
}

func TestJSON(t *testing.T) {
	s := newSite(t)
	path := s.write(userFile, "btl_sm_eager_limit = 2k\n-x A=1\n")
	r := s.json("mcainfo --all --changed --mca btl_vader_eager_limit 4k")
	if len(r.Parameters) != 1 || len(r.Exports) != 1 || r.Version != mca.Version {
		t.Fatalf("got %+v", r)
	}
	if p := r.Parameters[0]; p.Value != "4096" || p.Origin.Source != "command_line" || len(p.Overrides) != 1 || p.Overrides[0].Origin.File != path {
		t.Errorf("got %+v", p)
	}
	if !slices.ContainsFunc(r.Components, func(c component) bool {
		return c.Executable == filepath.Join(s.bin, "mca_btl_probe") && c.DataPath == "handover" && c.Protocol == 1 && !c.Linked
	}) {
		t.Errorf("btl/probe is not among %+v", r.Components)
	}
}

// inTerminal runs a command on a pseudo-terminal, and types text at it.
func (s site) inTerminal(command, typed string) string {
	s.t.Helper()
	if _, err := exec.LookPath("script"); err != nil {
		jobtest.Skip(s.t, "%v", err)
	}
	job := jobtest.Job{Argv: []string{"script", "-qec", command, "/dev/null"}, Dir: s.prefix, Stdin: strings.NewReader(typed)}
	job.Env = append(s.env, "HOME="+s.prefix, "TERM=xterm", "SHELL=/bin/sh", "NO_COLOR=")
	return job.Run(s.t).Succeeded(s.t)
}

func TestTerminalWrapsAndColours(t *testing.T) {
	out := newSite(t).inTerminal("stty cols 80; mcainfo --param btl tcp", "")
	plain := strings.NewReplacer("\x1b[1m", "", "\x1b[0m", "", "\r", "").Replace(out)
	if plain == strings.ReplaceAll(out, "\r", "") || slices.ContainsFunc(strings.Split(plain, "\n"), func(line string) bool { return len(line) > 80 }) {
		t.Errorf("want bold text in 80 columns, got:\n%s", out)
	}
}

func TestCompletionInRealShells(t *testing.T) {
	completions := [][2]string{
		{"mcarun --tag\t", "mcarun --tag-output"},
		{"mcarun -np 2 --mca btl_probe_c\tg\t", "mcarun -np 2 --mca btl_probe_colour green"},
		{"mcarun --mca btl self,pr\t", "mcarun --mca btl self,probe"},
		{"mcarun --mca btl ^pr\t", "mcarun --mca btl ^probe"},
		{"mcarun --map-by ppr:1\t", "mcarun --map-by ppr:1:node"},
		{"mcarun -n 2 bin/hel\t", "mcarun -n 2 bin/hello"},
		{"mcainfo --param bt\tpr\t--sho\t", "mcainfo --param btl probe --show-failed"},
		{"mcaplugin n\tsp\tmine --go\t", "mcaplugin new spml mine --gomca"},
		{"mcaplugin ch\tbin/hel\t--pat\t", "mcaplugin check bin/hello --patience"},
		{"mcabench headl\t--peers no\t", "mcabench headline --peers none"},
		{"mcabench tun\tbarr\t--mca btl_probe_c\t", "mcabench tune barrier --mca btl_probe_colour"},
		{"mcacc bin/hel\t--showme:lin\t", "mcacc bin/hello --showme:link"},
		{"mpirun --tag\t", "mpirun --tag-output"},
	}
	for shell, start := range map[string][2]string{
		"bash": {"bash --norc -i", ""},
		"zsh":  {"zsh -f -i", "bindkey -e; autoload compinit; compinit -u -D\n"},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				jobtest.Skip(t, "%v", err)
			}
			s := newSite(t)
			commands := jobtest.Install(t, "cmd/mcaplugin", "cmd/mcabench", "cmd/mcacc")
			s.prints("ln " + commands + "/* bin")
			s.prints("mkdir -p lib/gomca/bin")
			s.prints("ln -s ../../../bin/mcarun lib/gomca/bin/mpirun")
			s.env = append(s.env, "PATH="+s.bin+":"+s.prefix+"/lib/gomca/bin:"+os.Getenv("PATH"))
			typed, want := start[1]+"source <(mcainfo --completion "+shell+")\n", ""
			for _, c := range completions {
				typed += c[0] + " >>completed\x01echo \n" // Ctrl-A goes to the start of the line
				want += c[1] + "\n"
			}
			screen := s.inTerminal(start[0], typed+"exit\n")
			if got := s.prints("cat completed"); got != want {
				t.Errorf("got:\n%swant:\n%sthe screen showed:\n%q", got, want, screen)
			}
		})
	}
}
