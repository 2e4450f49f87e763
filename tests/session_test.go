package tests

import (
	"strings"
	"testing"
)

func TestSessionsComeBeforeAndAfterInit(t *testing.T) {
	t.Parallel()
	if out := scenario(t, 4, "--", "sessions").Run(t).Succeeded(t); out != "before 3\nbeside 3\nafter 3\n" {
		t.Errorf("got %q", out)
	}
}

func TestAProgramSetsParametersAndReadsStatistics(t *testing.T) {
	t.Parallel()
	out := scenario(t, 1, "--", "tuned").Run(t).Succeeded(t)
	for _, want := range []string{
		`bad value "many" for btl_sm_priority`, `no parameter "no_such"`, "cannot be set after Init",
		"\nbtl_sm_eager_limit=2048\n", "\nmpi_count_traffic=true\n", "\nbtl_self_bytes_sent=12\n", "\npml_ob1_posted_receives=0\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
}
