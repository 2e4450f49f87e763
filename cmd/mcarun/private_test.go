package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// exposure says what a capture of a job holds.
type exposure struct{ payload, secret, card bool }

// holds reports whether a capture has any 9 bytes of data: as they are, in hexadecimal or in base64.
func holds(capture, data []byte) bool {
	encodings := []func([]byte) string{
		func(b []byte) string { return string(b) }, hex.EncodeToString, base64.RawURLEncoding.EncodeToString, base64.RawStdEncoding.EncodeToString,
	}
	for at := range len(data) - 8 {
		if slices.ContainsFunc(encodings, func(encode func([]byte) string) bool { return bytes.Contains(capture, []byte(encode(data[at:at+9]))) }) {
			return true
		}
	}
	return false
}

// wantExposure runs probes with rank 0 on node1 and rank 1 on node2, and looks at node2's
// packets. A card is no secret: to find one shows that the search can read the launcher's traffic.
func wantExposure(t *testing.T, c *cluster.Cluster, job jobtest.Job, want exposure) {
	t.Helper()
	const size, secretSize = 100_000, 32
	path := filepath.Join(t.TempDir(), "secret")
	job.Argv = append(job.Argv, "Init", "Secret="+path, "Alltoall=40", fmt.Sprint("Alltoall=", size), "Finalize")
	stop := c.Hosts[1].Capture()
	job.Run(t).Succeeded(t)
	capture := stop()
	kept, err := os.ReadFile(path)
	if err != nil || len(capture) < 4*size {
		t.Fatalf("captured %d bytes: %v", len(capture), err)
	}
	got := exposure{secret: holds(capture, kept[:secretSize]), card: holds(capture, kept[secretSize:])}
	for _, fromTo := range [][32]byte{{0, 1}, {1, 0}} {
		payload := make([]byte, size)
		_, _ = rand.NewChaCha8(fromTo).Read(payload) // as the probe makes it
		got.payload = got.payload || holds(capture, payload[:20]) || holds(capture, payload[size-20:])
	}
	if got != want {
		t.Errorf("%q exposed %+v, want %+v", job.Argv, got, want)
	}
}

// ownBTL is the flags that select a btl which the probe links.
func ownBTL(name string) string {
	return fmt.Sprintf("-x PROBE_BTL=1 --mca btl self,%s --mca btl_%[1]s_placement linked ", name)
}

const pmlPlugin = "--mca pml_ob1_placement plugin "

func TestLinksBetweenHostsArePrivate(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.StartShell()
	const two, never = "-H node1,node2 ", "--mca btl_tcp_encrypt never "
	for _, way := range []struct{ flags, plugins string }{
		{"", pluginPath(t)},
		{"", pluginPath(t, "mca_btl_tcp")},
		{pmlPlugin, pluginPath(t, "mca_pml_ob1")},
		{ownBTL("wrapped"), pluginPath(t)},
	} {
		wantExposure(t, c, with(on(c, probes(t, two+way.flags)), way.plugins), exposure{})
		wantExposure(t, c, with(on(c, probes(t, two+never+way.flags)), way.plugins), exposure{payload: true})
	}
}

func TestAlteredBytesEndTheJob(t *testing.T) {
	t.Parallel()
	// Only rank 0 sends, so it is the one that dials. Byte 200 is in the TLS handshake.
	for _, flags := range []string{"-x PROBE_FLIP=200", "-x PROBE_FLIP=500000", pmlPlugin + "-x PROBE_FLIP=500000"} {
		job := probes(t, ownBTL("faulty")+"-n 2 --mca btl_tcp_encrypt always "+flags, "Init", "Flood")
		wantFault(t, with(job, pluginPath(t, "mca_pml_ob1")).Run(t), 1, "rank 0", "rank 1", "btl/faulty", "bytes were altered", "link_altered")
	}
}

// The rank holds the socket for a pml that is a plugin, and so must see the cut itself.
func TestCutLinkOfAPluginIsSeen(t *testing.T) {
	t.Parallel()
	c := cluster.New(t, 2)
	c.StartShell()
	job := probes(t, shortLinks+pmlPlugin+"-H node1,node2", "Init", "Alltoall=8", "say=ready", "Flood")
	running := with(on(c, job), pluginPath(t, "mca_pml_ob1")).Start(t)
	running.Await("ready", 2)
	c.Hosts[1].Cut()
	wantFault(t, running.Wait(), 1, "rank 0", "rank 1", "btl/tcp", "timed out")
}

func TestRanksMustAgreeOnEncryption(t *testing.T) {
	job := probes(t, "-n 1", "Init", ":", "-n", "1", "env", "OMPI_MCA_btl_tcp_encrypt=never", probe(t), "Init")
	job.Run(t).Failed(t, "rank 0 has btl_tcp_encrypt=auto, and rank 1 has never")
}
