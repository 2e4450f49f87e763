package jobtest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// CLibrary runs "make lib", and returns the directory that has lib/ and include/. It
// lies in the user's cache, where go build finds them up to date.
var CLibrary = sync.OnceValues(func() (string, error) {
	cache, err := userCache()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "gomca-test", fmt.Sprintf("libmpi-%.8x", sha256.Sum256([]byte(Root()))))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	held, err := os.Open(dir) // against the tests of other packages
	if err != nil {
		return "", err
	}
	defer held.Close()
	if err := syscall.Flock(int(held.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if out, err := exec.Command("make", "-C", Root(), "lib", "OUT="+dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("make lib: %w\n%s", err, out)
	}
	return dir, nil
})
