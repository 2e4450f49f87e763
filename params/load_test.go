package params

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var word = String("word", "default", "", Synonym("term"))

// site is an installation and a home directory with no files yet.
type site struct {
	Sources
	override, tune, user, system string
}

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	return &site{
		Sources:  Sources{BinDir: dir + "/bin", Environ: []string{"HOME=" + dir}},
		override: dir + "/etc/mca-params-override.conf",
		tune:     dir + "/tune",
		user:     dir + "/.config/gomca/mca-params.conf",
		system:   dir + "/etc/mca-params.conf",
	}
}

func load(t *testing.T, src Sources) Settings {
	t.Helper()
	s, err := Load(src)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// rank loads as a process would that the site's launcher started, through a wrapper that sets more.
func (s *site) rank(t *testing.T, wrapper ...string) Settings {
	t.Helper()
	return load(t, Sources{Environ: slices.Concat(s.Environ, load(t, s.Sources).Environ(), wrapper)})
}

func wantWord(t *testing.T, s Settings, value, origin string) {
	t.Helper()
	if v := s.Scope(""); word.Get(v) != value || word.Origin(v).String() != origin {
		t.Errorf("got %q from %s, want %q from %s", word.Get(v), word.Origin(v), value, origin)
	}
}

func TestStrongestOfEverySetOfSourcesWins(t *testing.T) {
	for present := range 1 << 6 {
		s := newSite(t)
		weakestFirst := []struct {
			origin string
			set    func(name, value string)
		}{
			{"file " + s.system + ":2", func(n, v string) { write(t, s.system, n+"=early\n"+n+"="+v) }},
			{"file " + s.user + ":1", func(n, v string) { write(t, s.user, n+"="+v) }},
			{"tune file " + s.tune + ":1", func(n, v string) { s.Tune = []string{write(t, s.tune, "--mca "+n+" "+v)} }},
			{"environment", func(n, v string) { s.Environ = append(s.Environ, EnvPrefix+n+"="+v) }},
			{"command line", func(n, v string) { s.CommandLine = []Setting{{Name: n, Value: v}} }},
			{"override file " + s.override + ":1", func(n, v string) { write(t, s.override, n+"="+v) }},
		}
		value, origin := "default", "default"
		for i, source := range weakestFirst {
			if present&(1<<i) != 0 {
				value, origin = fmt.Sprint(i), source.origin
				source.set([]string{"word", "term"}[i%2], value) // a synonym has the rank of its source
			}
		}
		wantWord(t, load(t, s.Sources), value, origin)
		if launcher, rank := load(t, s.Sources), s.rank(t); !reflect.DeepEqual(launcher, rank) {
			t.Errorf("the launcher has %+v, the rank %+v", launcher, rank)
		}
	}
}

func TestWrapperScript(t *testing.T) {
	s := newSite(t)
	write(t, s.user, "word = user")
	s.CommandLine = []Setting{{Name: "word", Value: "flag"}}
	wantWord(t, s.rank(t, "OMPI_MCA_word=wrapper"), "wrapper", "environment")
	wantWord(t, s.rank(t, "OMPI_MCA_term=wrapper"), "wrapper", "environment")

	unset := slices.DeleteFunc(load(t, s.Sources).Environ(), func(v string) bool { return strings.HasPrefix(v, EnvPrefix) })
	wantWord(t, load(t, Sources{Environ: unset}), "user", "file "+s.user+":1")

	s.CommandLine = nil
	wantWord(t, s.rank(t, "OMPI_MCA_mca_base_param_files="+write(t, s.tune, "word = own")), "own", "file "+s.tune+":1")

	write(t, s.override, "word = locked")
	wantWord(t, s.rank(t, "OMPI_MCA_word=wrapper"), "locked", "override file "+s.override+":1")
}

func TestRankReadsNoFileAgain(t *testing.T) {
	s := newSite(t)
	s.Environ = append(s.Environ, "OMPI_MCA_mca_base_envar_file_prefix="+write(t, s.tune, "word = tuned"))
	environ := load(t, s.Sources).Environ()
	if err := os.Remove(s.tune); err != nil {
		t.Fatal(err)
	}
	wantWord(t, load(t, Sources{Environ: environ}), "tuned", "tune file "+s.tune+":1")
}

func TestParamFiles(t *testing.T) {
	s := newSite(t)
	write(t, s.user, "word = user")
	write(t, s.system, "word = system")
	choose := func(files string) Settings {
		s.CommandLine = []Setting{{Name: "mca_base_param_files", Value: files}}
		return load(t, s.Sources)
	}
	wantWord(t, choose(s.system+", "+s.user), "system", "file "+s.system+":1")
	wantWord(t, choose("none"), "default", "default")
	if notes := choose(s.tune + ":" + s.user).Notes; len(notes) != 1 || !strings.Contains(notes[0], s.tune) {
		t.Errorf("a missing file drew %q", notes)
	}
	write(t, s.override, "word = locked")
	wantWord(t, choose("none"), "locked", "override file "+s.override+":1")
}

func TestExports(t *testing.T) {
	s := newSite(t)
	s.Environ = append(s.Environ, "KEPT=k", "UCX_A=a", "OMPI_MCA_mca_base_env_list=B=list;OMPI_MCA_word=listed")
	s.Tune = []string{write(t, s.tune, "-x A=tune -x B=tune -x KEPT -x UCX_* -x MISSING")}
	write(t, s.user, "export A=user")
	settings := load(t, s.Sources)
	for _, want := range []string{"A=tune", "B=list", "KEPT=k", "UCX_A=a"} {
		if !slices.Contains(settings.Environ(), want) {
			t.Errorf("no %s in %q", want, settings.Environ())
		}
	}
	if len(settings.Notes) != 1 || !strings.Contains(settings.Notes[0], "MISSING") {
		t.Errorf("an unset variable drew %q", settings.Notes)
	}
	wantWord(t, s.rank(t), "listed", "environment")
}

func TestLoadErrors(t *testing.T) {
	for want, spoil := range map[string]func(*site){
		"tune does not exist":     func(s *site) { s.Tune = []string{s.tune} },
		"is a directory":          func(s *site) { s.Tune = []string{t.TempDir()} },
		"mca-params.conf:2":       func(s *site) { write(t, s.user, "\nbtl self") },
		`as "1" and as "2"`:       func(s *site) { s.CommandLine = []Setting{{Name: "a", Value: "1"}, {Name: "a", Value: "2"}} },
		"as two words":            func(s *site) { s.CommandLine = []Setting{{Name: "btl=sm", Value: "./prog"}} },
		"is damaged":              func(s *site) { s.Environ = []string{EnvSettings + "={"} },
		"can be handed to a rank": func(s *site) { write(t, s.user, "a="+strings.Repeat("x", maxEncoded)) },
	} {
		s := newSite(t)
		spoil(s)
		if _, err := Load(s.Sources); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInstallationIsFoundThroughALinkOnPath(t *testing.T) {
	s := newSite(t)
	write(t, s.system, "word = site")
	command, links := write(t, filepath.Join(s.BinDir, "mcainfo"), ""), t.TempDir()
	if err := os.Chmod(command, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(command, filepath.Join(links, "mcainfo")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", links)
	wantWord(t, load(t, Sources{Environ: s.Environ}), "site", "file "+s.system+":1")
}

func TestExtractArgs(t *testing.T) {
	mca, rest, err := ExtractArgs(strings.Fields("-v --mca a 1 in.txt -mca b -2 -- --mca c 3"))
	if err != nil || !slices.Equal(mca, []Setting{{Name: "a", Value: "1"}, {Name: "b", Value: "-2"}}) ||
		strings.Join(rest, " ") != "-v in.txt -- --mca c 3" {
		t.Errorf("got %v, %q, %v", mca, rest, err)
	}
	if _, _, err := ExtractArgs([]string{"--mca", "a"}); err == nil {
		t.Error("--mca without a value was accepted")
	}
}
