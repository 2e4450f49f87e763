package tests

import (
	"fmt"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/mca/bootstrap/bootstraptest"
	"github.com/gomca/gomca/tests/testdata/files"
)

// filesLauncher is a script that starts $1 ranks for bootstrap/files, and gives each the
// rank that the expression makes of $i.
func filesLauncher(rank string) string {
	return fmt.Sprintf(`n=$1; shift; dir=$(mktemp -d); trap "rm -rf $dir" EXIT; trap exit TERM
		for i in $(seq 0 $((n-1))); do %s="$((%s)) $n true \"$dir\"" "$@" & done; wait`, files.PlaceVariable, rank)
}

func TestBootstrapConformance(t *testing.T) {
	bootstraptest.Run(t, files.Component, []string{"sh", "-c", filesLauncher("i"), "sh"})
}

func TestTheBootstrapKitFindsFaults(t *testing.T) {
	t.Parallel()
	check := []string{jobtest.Build(t, "cmd/mcaplugin"), "check", jobtest.Build(t, "./testdata/files/mca_bootstrap_files")}
	under := func(script string, flags ...string) jobtest.Result {
		argv := append([]string{"--launcher", "sh -c '" + script + "' sh"}, flags...)
		return jobtest.Run(t, append(check, argv...)...)
	}
	jobtest.Run(t, check...).Failed(t, "--launcher")
	under("exit 1").Failed(t, "has started 0 of 3 ranks")
	under(filesLauncher("i/2")).Failed(t, `the rule "place" is broken`, "[0 0 1]")
	under(filesLauncher("i")+"; exit 3", "--rule", "close").Failed(t, `the rule "close" is broken`, "exit status 3")
}

func TestFinalizeLetsNoBarrierTimeOut(t *testing.T) {
	t.Parallel()
	for _, rank := range startRanks(t, 10, true, "late", files.TimesOutVariable+"=1") {
		rank.Wait().Succeeded(t)
	}
}
