//go:build ofi && cgo

package fabrics

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata/strict.c
var strictSource string

// userCache is found before a test can change the environment.
var userCache, _ = os.UserCacheDir()

// strict has libfabric load testdata/strict.c as the provider of that name.
func strict(profile string) func(testing.TB) []string {
	return func(t testing.TB) []string {
		return []string{
			"FI_PROVIDER_PATH=" + buildStrict(t), "STRICT_PROFILE=" + profile, "FI_PROVIDER=" + profile + ",tcp,ofi_rxm",
			"FI_OFI_RXM_ENABLE_DYN_RBUF=0", "FI_OFI_RXM_SAR_LIMIT=0", // so that its tcp matches as the hardware does
			"FI_OFI_RXM_MSG_RX_SIZE=128", "FI_OFI_RXM_RX_SIZE=16384", // and starts quickly
		}
	}
}

// buildStrict returns the directory that has the provider.
func buildStrict(t testing.TB) string {
	dir := filepath.Join(userCache, "gomca-test", fmt.Sprintf("strict-%.8x", sha256.Sum256([]byte(strictSource))))
	built := filepath.Join(dir, "libstrict-fi.so")
	if _, err := os.Stat(built); err == nil {
		return dir
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	fresh, err := os.CreateTemp(dir, "fresh") // other tests may be building it too
	if err != nil {
		t.Fatal(err)
	}
	fresh.Close()
	cc := exec.Command("cc", append(strings.Fields(os.Getenv("CGO_CPPFLAGS")), "-shared", "-fPIC", "-o", fresh.Name(), "-xc", "-", "-l:libfabric.so.1")...)
	cc.Stdin = strings.NewReader(strictSource)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := os.Rename(fresh.Name(), built); err != nil {
		t.Fatal(err)
	}
	return dir
}

// psm3 is Intel's own provider, which its MPI brings, on shared memory.
func psm3(t testing.TB) []string {
	return []string{"PSM3_DEVICES=self,shm", "FI_PROVIDER=psm3", "FI_PROVIDER_PATH=" + Peer(t, "impi")}
}
