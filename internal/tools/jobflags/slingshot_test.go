package jobflags

import "testing"

func TestStepsAskOnlyForANetworkThatTheSiteAllows(t *testing.T) {
	for _, c := range []struct{ parameters, usual, want string }{
		{"(null)", "", ""},
		{"vnis=32768-65535,job_vni", "", ""},
		{"job_vni=none,single_node_vni", "", ""},
		{"vnis=1-9,job_vni=user,Single_Node_VNI=all", "", "single_node_vni,job_vni"},
		{"single_node_vni,job_vni", "def_tles=0", "single_node_vni,job_vni,def_tles=0"},
	} {
		config := "SuspendTime             = INFINITE\nSwitchParameters        = " + c.parameters + "\nSwitchType              = switch/hpe_slingshot\n"
		if got := networkFor(config, c.usual); got != c.want {
			t.Errorf("%s: got %q, want %q", c.parameters, got, c.want)
		}
	}
}
