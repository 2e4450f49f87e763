package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca"
)

// author is somebody with gomca's commands on PATH, in a directory outside the tree.
type author struct {
	t        *testing.T
	bin, dir string
	env      []string
}

func newAuthor(t *testing.T) author {
	t.Parallel()
	bin := jobtest.Install(t, "cmd/mcaplugin", "cmd/mcainfo", "cmd/mcarun", "examples/hello", "examples/dht", "examples/histogram")
	return author{t, bin, t.TempDir(), []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "GOMCA=" + jobtest.Root(), "GOPROXY=off"}}
}

// run gives a script to the shell, which stops at the first failure.
func (a author) run(script string) jobtest.Result {
	a.t.Helper()
	return jobtest.Job{Argv: []string{"/bin/sh", "-ec", script}, Env: a.env, Dir: a.dir, Timeout: 5 * time.Minute}.Run(a.t)
}

// prints checks that a script succeeds, with each text in its output or its errors.
func (a author) prints(script string, texts ...string) string {
	a.t.Helper()
	result := a.run(script)
	for _, text := range append(texts, "") {
		if result.Status != 0 || !strings.Contains(result.Stdout+result.Stderr, text) {
			a.t.Fatalf("%s: want a success with %q, got %v", script, text, result)
		}
	}
	return result.Stdout
}

func TestScaffoldsWorkAsTheyStand(t *testing.T) {
	for framework, c := range map[string]struct{ setting, path, program, effect string }{
		"btl":  {"btl_mine_connect_timeout 7s", "handover", "hello", "timeout=7s"},
		"pml":  {"pml_mine_synchronous true", "relay", "hello", "rank 1"},
		"osc":  {"osc_mine_ask_timeout 7s", "handover", "histogram -samples 9", "timeout=7s"},
		"spml": {"spml_mine_exchange_timeout 7s", "handover", "dht -keys 9", "timeout=7s"},
	} {
		t.Run(framework, func(t *testing.T) {
			a := newAuthor(t)
			a.env = append(a.env, "F="+framework, "OMPI_MCA_mca_base_component_path="+a.dir+"/my plugin")
			a.prints(`mcaplugin new $F mine "my plugin" --gomca "$GOMCA"; cd "my plugin"; go build; test -z "$(gofmt -l .)"`, "makes mca_"+framework+"_mine")
			a.prints(`cd "my plugin"; go test -v -vet=off -ldflags=-w -run 'Conformance/./^(life|order$)'`, "PASS: TestConformance/linked/order", "PASS: TestConformance/plugin/order")
			a.prints(`cd "my plugin"; mcaplugin check mca_${F}_mine`, "ok   order\n", "ok   peer death\n", framework+"/mine conforms")

			name, value, _ := strings.Cut(c.setting, " ")
			a.prints("mcainfo --parsable --param $F mine --mca "+c.setting, "mca:"+framework+":mine:param:"+name+":value:"+value+"\n")
			a.run("mcarun -n 2 --mca "+name+" wrong hello").Failed(t, `bad value "wrong" for `+name)
			a.prints("mcarun -n 3 --mca $F mine --mca mca_base_report 1 --mca ${F}_base_verbose 10 --mca "+c.setting+" "+c.program+" >out 2>&1; tr -s ' ' <out",
				framework+"/mine "+c.path, c.effect)
		})
	}
}

func TestCheckNamesTheBrokenRule(t *testing.T) {
	a := newAuthor(t)
	a.env = append(a.env, "PLUGIN="+jobtest.Build(t, "./testdata/mca_btl_corrupt"))
	result := a.run(`mcaplugin check "$PLUGIN"`)
	result.Failed(t, `btl/corrupt: the rule "integrity" is broken`, "byte 0 of")
	if !strings.HasSuffix(result.Stdout, "ok   order\nFAIL integrity\n") {
		t.Errorf("got %v", result)
	}
	a.prints(`mcaplugin check --rule order "$PLUGIN"`, "rules kept: 1, skipped: 0")
	a.run(`mcaplugin check --rule odrer "$PLUGIN"`).Failed(t, "life cycle, delivery, order")
	a.run(`mcaplugin check "$PLUGIN" --mca btl_corrupt_priority high`).Failed(t, `bad value "high"`)
	a.prints(`ln -s "$PLUGIN" a.out; mcaplugin check a.out --rule order`, "only under the name mca_btl_corrupt", "ok   order")
}

func TestBadRequests(t *testing.T) {
	a := newAuthor(t)
	a.prints(`mkdir full; touch full/mine; printf '#!/bin/sh\necho no such library >&2\n' >mca_btl_x; chmod 755 mca_btl_x`)
	for args, want := range map[string]string{
		"":                            "expected new or check",
		"new btl x":                   "FRAMEWORK NAME DIR",
		"new kol x d":                 "btl, coll, ",
		"new btl My-Net d":            "small letters",
		"new btl base d":              "neither base",
		"new btl x full":              "not empty",
		"new btl x d --gomca full":    "neither a version nor a directory",
		"new btl x d --gomca v0.0.0":  "give --gomca DIR",
		"check missing":               "missing",
		"check mca_btl_x":             "no such library",
		"check x --patience 0s":       "1s or more",
		"check mca_btl_x --patient 1": "did you mean --patience?",
	} {
		a.run("mcaplugin "+args).Failed(t, want)
	}
	a.prints(`test -z "$(ls d)"; mcaplugin --help; mcaplugin -V`, "--patience", "--gomca", "mcaplugin (gomca)")
}

// TestScaffoldFindsGomca gives the author an empty module cache and no network.
func TestScaffoldFindsGomca(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		jobtest.Skip(t, "%v", err)
	}
	a := newAuthor(t)
	if a.run(`cd "$GOMCA"; go mod download`).Status != 0 {
		jobtest.Skip(t, "it needs every module in the cache: run go mod download, as make test does")
	}
	prefix := filepath.Dir(a.bin)
	a.env = append(a.env, "PREFIX="+prefix)
	a.prints(`make -C "$GOMCA" install-source PREFIX="$PREFIX"`)
	a.env = append(a.env, "GOMODCACHE="+a.dir+"/cache", "GOFLAGS=-modcacherw", "GOSUMDB=off")
	const resolves = "; go list -deps -test >/dev/null; cat go.mod"
	a.prints(`mcaplugin new btl installed installed; cd installed`+resolves, "=> "+prefix+"/share/gomca/src")

	// The same files make a proxy, from which a command with no source beside it fetches gomca.
	publish(t, prefix+"/share/gomca")
	a.prints(`mv "$PREFIX/share/gomca/modules" proxy; rm -r "$PREFIX/share"`)
	goMod := a.prints(`GOPROXY="file://$PWD/proxy" mcaplugin new pml fetched fetched; cd fetched`+resolves, gomcaModule+" v"+mca.Version)
	if strings.Contains(goMod, "replace") {
		t.Errorf("the module depends on this machine:\n%s", goMod)
	}

	a.prints(`cp "$GOMCA"/go.* "$PREFIX"; ln -s "$GOMCA"/*/ "$PREFIX" 2>/dev/null || true`)
	a.prints(`mcaplugin new btl cloned cloned; cd cloned`+resolves, "=> "+prefix+"\n")
}

// publish adds an installation's source to its proxy, as this release.
func publish(t *testing.T, share string) {
	version := "v" + mca.Version
	var archive bytes.Buffer
	files, source := zip.NewWriter(&archive), os.DirFS(share+"/src")
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, readErr := fs.ReadFile(source, path)
		w, err := files.Create(gomcaModule + "@" + version + "/" + path)
		if err == nil {
			_, err = w.Write(text)
		}
		return errors.Join(readErr, err)
	})
	base := filepath.Join(share, "modules", gomcaModule, "@v", version)
	err = errors.Join(err, files.Close(), os.MkdirAll(filepath.Dir(base), 0o755), os.Link(share+"/src/go.mod", base+".mod"))
	err = errors.Join(err, os.WriteFile(base+".zip", archive.Bytes(), 0o644), os.WriteFile(base+".info", []byte(`{"Version":"`+version+`"}`), 0o644))
	if err != nil {
		t.Fatal(err)
	}
}
