package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
	a := withExample(t, "delay", "mca_btl_delay", "OMPI_MCA_btl_tcp_if_include=lo")
	a.run("mcarun -n 2 --mca btl delay --mca btl_tcp_if_include nosuch0 hello").Failed(t, "btl_tcp_if_include is nosuch0")
	a.prints("mcarun -n 2 --mca btl delay --mca btl_tcp_if_include nosuch0 --mca btl_delay_if_include lo hello", "Hello from rank 1")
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

func TestTrafficExampleTellsReceivesAndCollectivesApart(t *testing.T) {
	a := newAuthor(t)
	a.env = append(a.env, "PLUGIN="+jobtest.Build(t, "examples/plugins/traffic"), "PROGRAM="+jobtest.Build(t, "./testdata/mixed"))
	a.prints(`cp "$PLUGIN" mca_pml_traffic`)
	for settings, want := range map[string]string{
		"purpose p2p --mca pml_traffic_direction received":        `^0,100007\n0,0\n$`,
		"purpose collective --mca pml_traffic_direction received": `^0,\d{1,2}\n3\d\d,0\n$`, // a collective adds a few bytes of its own
	} {
		got := a.prints(`mcarun -n 2 --mca mca_base_component_path "$PWD" --mca pml traffic --mca pml_traffic_` + settings +
			` --mca coll_bcast_algorithm binomial "$PROGRAM"; tr -d ' ' <traffic.csv`)
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got the matrix\n%swant\n%s", settings, got, want)
		}
	}
}

func TestPythonExample(t *testing.T) {
	a := newAuthor(t)
	const python = "/usr/bin/python3" // the one that the system's packages serve
	if a.run(python+" -c 'import grpc, google.protobuf'; command -v protoc; command -v grpc_python_plugin").Status != 0 {
		t.Skip("it needs the packages that examples/plugins/python/README.md names")
	}
	if err := os.Symlink(python, filepath.Join(a.bin, "python3")); err != nil {
		t.Fatal(err)
	}
	a.prints(`cp "$GOMCA"/examples/plugins/python/mca_btl_python .`)
	commands := a.prints(`sed -n '/^...sh$/,/^...$/p' "$GOMCA"/examples/plugins/python/README.md | sed '1d;$d'`)
	a.prints(commands, "ok   secret\n", "btl/python conforms")
	a.prints(`mcarun -n 3 --mca mca_base_component_path "$PWD" --mca btl python --mca btl_tcp_encrypt always --mca mca_base_report 1 hello 2>&1 | tr -s ' '`,
		"Hello from rank 2", "btl/python handover serves ranks 1-2")

	// These copies have mistakes that are easily made in another language.
	checkCopy := func(edit, rule string) jobtest.Result {
		return a.run(`cd "$(mktemp -d -p .)"; cp ../*.py ../mca_btl_python .; sed -i '` + edit + `' mca_btl_python; mcaplugin check mca_btl_python --rule ` + rule)
	}
	checkCopy(`s/if not hmac.compare_digest.*/if False:/`, "secret").Failed(t, `the rule "secret" is broken`)
	checkCopy(`s/while True:  # it is for.*/while False:/`, "delivery").Failed(t, "Watch: the stream ended")

	// A stream may end once Close has been called, even before that returns.
	checkCopy(`s/yield self.events.get()/yield from iter(self.events.get, None); return/;`+
		`s/self.closed = True/&; self.events.put(None); threading.Event().wait(0.2)/`, "delivery").Succeeded(t)
}

func TestLateExample(t *testing.T) {
	a := withExample(t, "late", "mca_spml_late")
	a.prints("mcarun -n 2 --mca spml late --mca mca_base_report 1 dht -keys 99 2>&1 | tr -s ' '", "each counted 2 times", "spml/late relay")
}
