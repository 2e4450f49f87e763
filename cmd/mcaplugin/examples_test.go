package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

// withExample has an example plugin built, checked and installed.
func withExample(t *testing.T, dir, file string, env ...string) author {
	a := newAuthor(t)
	a.env = append(a.env, env...)
	plugin := filepath.Join(a.bin, file)
	if err := os.Link(jobtest.Build(t, "examples/plugins/"+dir), plugin); err != nil {
		t.Fatal(err)
	}
	a.prints(`mcaplugin check "$(command -v `+file+`)"`, "conforms")
	return a
}

func TestUnixExample(t *testing.T) {
	a := withExample(t, "unix", "mca_btl_unix")
	a.prints("mcarun -n 3 --mca btl unix --mca mca_base_report 1 hello 2>&1 | tr -s ' '", "Hello from rank 2", "btl/unix handover serves ranks 1-2")
	if lines := strings.Count(a.prints(`cat "$GOMCA"/examples/plugins/unix/*.go`), "\n"); lines > 60 {
		t.Errorf("the example has %d lines, too many for a screen", lines)
	}
}

func TestDelayExample(t *testing.T) {
	const latency = 700 * time.Millisecond
	a := withExample(t, "delay", "mca_btl_delay", "OMPI_MCA_btl_delay_if_include=lo")
	began := time.Now()
	a.prints(fmt.Sprintf("mcarun -n 2 --mca btl delay --mca btl_delay_latency %v --mca mca_base_report 1 hello 2>&1 | tr -s ' '", latency),
		"Hello from rank 1", "btl/delay relay serves rank 1")
	if took := time.Since(began); took < latency {
		t.Errorf("a message arrived in %v", took)
	}
}

func TestTrafficExample(t *testing.T) {
	a := withExample(t, "traffic", "mca_pml_traffic")
	greetings := strings.Split(a.prints("yes | head -c 9000 >matrix.csv; mcarun -n 3 --mca pml traffic --mca pml_traffic_output matrix.csv hello"), "\n")
	want := fmt.Sprintf("0,0,0\n%d,0,0\n%d,0,0\n", len(greetings[1]), len(greetings[2]))
	if got := a.prints("tr -d ' ' <matrix.csv"); got != want {
		t.Errorf("got the matrix\n%swant\n%s", got, want)
	}
}

func TestLateExample(t *testing.T) {
	a := withExample(t, "late", "mca_spml_late")
	a.prints("mcarun -n 2 --mca spml late --mca mca_base_report 1 dht -keys 99 2>&1 | tr -s ' '", "each counted 2 times", "spml/late relay")
}
