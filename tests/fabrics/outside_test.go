package fabrics_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// The module has another path than ours, so Go refuses it every internal package.
func TestAnOutsideModuleBuildsAFabricWithoutCgo(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/outside")); err != nil {
		t.Fatal(err)
	}
	jobtest.Job{Argv: []string{"sh", "-ec", `cp "$GOMCA/go.mod" "$GOMCA/go.sum" .
		go mod edit -module example.org/outside -require github.com/gomca/gomca@v0.0.0 -replace "github.com/gomca/gomca=$GOMCA"
		go build -ldflags=-w -o bin/ ./...`},
		Env: []string{"GOMCA=" + jobtest.Root(), "GOPROXY=off", "CGO_ENABLED=0"}, Dir: dir, Timeout: 10 * time.Minute,
	}.Run(t).Succeeded(t)

	for _, framework := range []string{"btl", "pml"} {
		t.Run(framework, func(t *testing.T) {
			flags := "-n 3 --mca mca_base_report 1 --mca mca_base_component_path " + dir + "/bin --mca " + framework + " outside -- exchange"
			says(t, jobtest.Job{Argv: command(t, flags)}.Run(t), framework+`/outside +relay .*the outside library`)

			check := jobtest.Job{Argv: []string{jobtest.Build(t, "cmd/mcaplugin"), "check", dir + "/bin/mca_" + framework + "_outside"}, Timeout: 5 * time.Minute}
			if out := check.Run(t).Succeeded(t); !strings.Contains(out, "conforms") {
				t.Error(out)
			}
		})
	}
}
