package tests

import "testing"

func TestSessionsComeBeforeAndAfterInit(t *testing.T) {
	t.Parallel()
	if out := scenario(t, 4, "--", "sessions").Run(t).Succeeded(t); out != "before 3\nbeside 3\nafter 3\n" {
		t.Errorf("got %q", out)
	}
}
