package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestParsable(t *testing.T) {
	s := newSite(t)
	path := s.write(overrideFile, "btl_probe_colour = 2\n")
	const key = "mca:btl:probe:param:btl_probe_colour:"
	s.prints("mcainfo --parsable --param btl probe", `mca:btl:probe:version:"component:7.8.9"`, strings.Join([]string{"",
		"value:blue\n", "source:file (" + path + ":1)\n", "status:read-only\n", "level:1\n", "help:The colour of the probe.\n",
		"enumerator:value:0:red\n", "enumerator:value:1:green\n", "enumerator:value:2:blue\n", "deprecated:no\n", "type:int\n", "disabled:false\n",
	}, key))
	s.prints("mcainfo --parsable --changed --mca btl_tcp_if_include fd00::/8", `btl_tcp_if_include:value:"fd00::/8"`)
}

// ompiInfo finds Open MPI's command, on PATH or among the benchmark's peers.
func ompiInfo(t *testing.T) string {
	peers := cmp.Or(os.Getenv("PEERS"), os.ExpandEnv("$HOME/.cache/gomca-peers"))
	for _, name := range []string{"ompi_info", filepath.Join(peers, "ompi", "bin", "ompi_info")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("Open MPI is not installed")
	return ""
}

var (
	parameterLine = regexp.MustCompile(`^mca:[^:]+:[^:]+:param:[^:]+:(enumerator:value|synonym:name|synonym_of:name|[a-z]+):`)
	versionLine   = regexp.MustCompile(`^mca:[^:]+:[^:]+:version:"([a-z]+):\d+\.\d+\.\d+"$`)
)

// successions lists which kind of "mca:" line follows which, in a listing.
func successions(listing string) (pairs []string) {
	previous := ""
	for line := range strings.Lines(listing) {
		kind := strings.TrimSpace(line)
		if m := parameterLine.FindStringSubmatch(kind); m != nil {
			kind = m[1]
		} else if m := versionLine.FindStringSubmatch(kind); m != nil {
			kind = m[1]
		} else if !strings.HasPrefix(kind, "mca:") {
			continue
		}
		if previous != "" && previous != "component" {
			pairs = append(pairs, previous+" then "+kind)
		}
		previous = kind
	}
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

func TestScriptsForOmpiInfoReadOurs(t *testing.T) {
	s, theirs := newSite(t), ompiInfo(t)
	const env = "OMPI_MCA_btl=^tcp OMPI_MCA_btl_sm_eager_limit=8k OMPI_MCA_btl_tcp_if_include=fd00::/8 OMPI_MCA_btl_base_verbose=0 OMPI_MCA_pml_ob1_priority=0x10 "
	ourListing := s.prints(env + "mcainfo --all --parsable >ours; cat ours")
	theirListing := jobtest.Job{Argv: []string{"/bin/sh", "-c", env + `"$0" --all --parsable >theirs; cat theirs`, theirs}, Dir: s.prefix}.Run(t).Stdout

	known := append(successions(theirListing), "synonym:name then synonym:name") // none of theirs happens to have two
	for _, pair := range successions(ourListing) {
		if !slices.Contains(known, pair) {
			t.Errorf("ompi_info never prints %s", pair)
		}
	}
	for _, script := range []string{
		`grep -E '^mca:btl:sm:param:btl_(sm|vader)_eager_limit:(value|level|type|synonym|synonym_of|disabled):'`,
		`awk -F: '$5 == "btl_sm_eager_limit" && $6 == "source" { print $7 }'`,
		`grep -E '^mca:pml:ob1:param:pml_ob1_priority:(value|source|type):'`,
		`grep -E '^mca:btl:tcp:param:btl_tcp_if_include:(value|source|level|type|disabled):'`,
		`grep -E '^mca:btl:base:param:btl(_base_verbose)?:(value|source|type):'`,
		`sed -n 's/^mca:btl:\(self\|sm\|tcp\):version:"component:.*/\1/p' | sort -u`,
		`grep -E '^(package|ident|ompi:version:full|path:(prefix|bindir|libdir|incdir|sysconfdir)|config:arch):' | sed 's/:[^:]*$//' | sort -u`,
	} {
		if got, want := s.prints("<ours "+script), s.prints("<theirs "+script); got != want || want == "" {
			t.Errorf("%s\nfrom ours:\n%sfrom ompi_info's:\n%s", script, got, want)
		}
	}
}
