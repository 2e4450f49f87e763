package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/tools/profile"
)

func (in installation) profile(t *testing.T, rest ...string) (p profile.Profile) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.json")
	in.run(t, 2, append([]string{"--profile", path}, rest...)...).Succeeded(t)
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(data, &p))
	return p
}

// wantSites holds a profile to the marked lines of its source, for the calls with that prefix.
func wantSites(t *testing.T, p profile.Profile, source, prefix string) {
	t.Helper()
	text, err := os.ReadFile(source)
	must(t, err)
	for i, line := range strings.Split(string(text), "\n") {
		_, mark, _ := strings.Cut(line, " site: ")
		want := profile.Call{Site: fmt.Sprintf("%s:%d", filepath.Base(source), i+1)}
		if _, err := fmt.Sscan(mark, &want.Call, &want.Count); err != nil || !strings.HasPrefix(want.Call, prefix) {
			continue
		}
		if !slices.ContainsFunc(p.Sites, func(c profile.Call) bool {
			return c.Call == want.Call && c.Site == want.Site && c.Count == 2*want.Count
		}) {
			t.Errorf("want %d of %s at %s for each rank, in %+v", want.Count, want.Call, want.Site, p.Sites)
		}
	}
}

func TestAProfileHasTheSitesOfC(t *testing.T) {
	t.Parallel()
	in, source := install(t), "testdata/sites.c"
	wantSites(t, in.profile(t, in.compile(t, source, "-g", "-O2", "-DSHMEM")), source, "")
	p := in.profile(t, in.compile(t, source, "-no-pie"))
	if !slices.ContainsFunc(p.Sites, func(c profile.Call) bool { return strings.HasPrefix(c.Site, "descend+0x") }) {
		t.Errorf("without -g the sites are %+v", p.Sites)
	}
}

func TestAProfileHasTheSitesOfFortran(t *testing.T) {
	t.Parallel()
	in := installFortran(t)
	wantSites(t, in.profile(t, buildFortran(t, in.path("bin/mcacc"), "sites.F90", "-g")), "testdata/fortran/sites.F90", "")
}

func TestAProfileHasTheSitesBeyondALayer(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		const source = "testdata/sites.c"
		wantSites(t, in.profile(t, "--abi", p.Name, p.compile(t, source, "-g")), source, "MPI_")
	})
}
