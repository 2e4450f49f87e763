package fabrics_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

// withCard runs a program on a host that seems to have a Slingshot card, which the
// strict provider then drives. On the host whose address is $BROKEN it does not.
const withCard = `#!/bin/sh
if [ -n "$BROKEN" ] && ip -o address | grep -qF " $BROKEN/"; then export STRICT_PROFILE=efa; fi
exec unshare -m sh -ec 'mount -t tmpfs none /sys/class; mkdir -p /sys/class/cxi/cxi0; exec "$@"' sh "$@"
`

func TestSelectionOnHostsWithAFabric(t *testing.T) {
	t.Parallel()
	pairs, env := fabrics.Named(t, "pml-ofi-cxi").Settings(t)
	env = append(env, "FI_TCP_IFACE=eth0", "OMPI_MCA_mca_base_report=1")
	for pair := range slices.Chunk(pairs, 2) {
		env = append(env, "OMPI_MCA_"+pair[0]+"="+pair[1], "OMPI_MCA_btl"+strings.TrimPrefix(pair[0], "pml")+"="+pair[1])
	}
	wrapper := filepath.Join(t.TempDir(), "with-card")
	check(t, os.WriteFile(wrapper, []byte(withCard), 0o700))
	c := twoHosts(t)
	plugins := jobtest.Toolchain{Tags: fabrics.Tags()}.Install(t, "plugins/mca_pml_ofi", "plugins/mca_btl_ofi")
	const warning = `warning: the job uses TCP between hosts, though the host of rank `
	for name, want := range map[string]struct {
		flags string
		says  []string
	}{
		"one host":  {"--host node1:2", []string{`pml/ofi +lost: every rank is on this host`, `btl/sm +\w+ +serves`}},
		"two hosts": {"--host node1:2,node2", []string{`pml/ofi +linked .*provider cxi`}},
		"plugins": {
			"--host node1:2,node2 --mca pml_ofi_placement plugin --mca btl_ofi_placement plugin --mca mca_base_component_path " + plugins,
			[]string{`pml/ofi +lost: as a plugin`, `btl/sm +\w+ +serves rank 1`, `btl/ofi +relay +serves rank 2`},
		},
		"a broken card": {
			"--host node1:2,node2 -x BROKEN=" + c.Hosts[1].IP,
			[]string{`pml/ofi +lost: rank 2 has not opened it`, `btl/tcp +\w+ +serves rank 2`, warning + `2 has a fabric: pml/ofi: .*no provider`},
		},
		"tcp by name": {"--host node1,node2 --mca btl self,tcp -x BROKEN=" + c.Hosts[0].IP, []string{`btl/tcp +\w+ +serves rank 1`}},
	} {
		t.Run(name, func(t *testing.T) {
			j := c.Hosts[0].Job(command(t, "-x STRICT_PROFILE "+want.flags+" "+wrapper+" -- exchange")...)
			j.Env = append(j.Env, env...)
			result := j.Run(t)
			says(t, result, want.says...)
			if got := strings.Count(result.Stderr, warning); got != strings.Count(strings.Join(want.says, ""), warning) {
				t.Errorf("got %d warnings: %v", got, result)
			}
		})
	}
}
