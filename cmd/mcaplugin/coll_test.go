package main

import (
	"os"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestAScaffoldedCollCarriesTheExamples(t *testing.T) {
	a := newAuthor(t)
	a.env = append(a.env, "OMPI_MCA_mca_base_component_path="+a.dir+"/mine", "EXAMPLES="+jobtest.Install(t, "examples/cg", "examples/sort"))
	a.prints(`mcaplugin new coll mine mine --gomca "$GOMCA"; cd mine; go build; test -z "$(gofmt -l .)"`, "makes mca_coll_mine")
	source, err := os.ReadFile(a.dir + "/mine/main.go")
	if lines := strings.Count(string(source), "\n"); err != nil || lines >= 60 {
		t.Errorf("the scaffold has %d lines: %v", lines, err)
	}
	a.prints(`cd mine; mcaplugin check mca_coll_mine --rule "1 to 9 ranks"`, "rules kept: 1")

	// Both check their results, and sort also has calls that the scaffold leaves to basic.
	for command, planner := range map[string]string{"cg -size 24": "mine", "sort -keys 1000": "mine", "sort -keys 9": "basic"} {
		a.prints("mcarun -n 3 --mca coll mine --mca mca_base_report 1 --mca coll_base_verbose 10 $EXAMPLES/"+command+" >out 2>&1; tr -s ' ' <out",
			"coll/mine handover", "component="+planner)
	}

	// The rank refuses a plan that names a block which the call lacks.
	a.prints(`cd mine; sed -i 's/passOn(b, recv, b.Ranks-1)/passOn(b, recv.Block(7), 0)/' main.go; go build`)
	a.run("mcarun -n 2 --mca coll mine $EXAMPLES/cg -size 24").Failed(t, "coll/mine gave a bad plan for Allreduce among 2 ranks", "--mca coll ^mine")
}
