package observe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/tools/profile"
)

const planted = "tests/observe/testdata/planted"

// scene is a job of the planted program, in a directory of its own.
func scene(t *testing.T, name string, ranks int, flags ...string) jobtest.Job {
	t.Helper()
	dir := t.TempDir()
	argv := slices.Concat([]string{jobtest.Mcarun(t), "-n", fmt.Sprint(ranks), "--wdir", dir}, flags, []string{jobtest.Build(t, planted), name})
	return jobtest.Job{Argv: argv, Dir: dir, Timeout: 3 * time.Minute}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.2000s", err, text)
	}
	return value
}

// profileOf reads the p.json of a job that has ended.
func profileOf(t *testing.T, job jobtest.Job) *profile.Profile {
	t.Helper()
	return decode[*profile.Profile](t, read(t, job.Dir, "p.json"))
}

// site is the line of the planted program that has that mark.
func site(t *testing.T, mark string) string {
	t.Helper()
	before, _, found := strings.Cut(read(t, jobtest.Root(), planted, "main.go"), "// site: "+mark+"\n")
	if !found {
		t.Fatalf("no line is marked %q", mark)
	}
	return fmt.Sprint("main.go:", 1+strings.Count(before, "\n"))
}

func wantCalls(t *testing.T, p *profile.Profile, call, mark string, count, bytes int64) {
	t.Helper()
	place := site(t, mark)
	i := slices.IndexFunc(p.Sites, func(c profile.Call) bool { return c.Call == call && c.Site == place })
	if i < 0 || p.Sites[i].Count != count || bytes >= 0 && p.Sites[i].Bytes != bytes {
		t.Errorf("want %d of %s at %s with %d bytes, in %+v", count, call, place, bytes, p.Sites)
	}
}
