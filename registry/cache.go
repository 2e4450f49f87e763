package registry

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/textfile"
)

// The cache is one file, of a checksum and the newest descriptions. Whatever goes
// wrong with it, such as two writers at once, costs only the time to describe.
const (
	maxCached = 48
	// maxCacheSize is far more than that many descriptions take.
	maxCacheSize = 16 << 20
)

func cachePath() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gomca", fmt.Sprint("plugins-v", wire.Version))
}

func readCache() []*wire.KnownPlugin {
	file, err := textfile.OpenOrdinary(cachePath())
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxCacheSize))
	if len(content) < sha256.Size {
		return nil
	}
	encoded := content[sha256.Size:]
	sum := sha256.Sum256(encoded)
	if !bytes.HasPrefix(content, sum[:]) {
		return nil
	}
	var known wire.Known
	if err := proto.Unmarshal(encoded, &known); err != nil {
		return nil
	}
	return known.Plugins
}

// remember caches descriptions, in place of older ones of the same files.
func remember(fresh []*wire.KnownPlugin) {
	plugins := slices.DeleteFunc(slices.Clone(fresh), func(k *wire.KnownPlugin) bool { return !isCacheable(k) })
	if len(plugins) == 0 {
		return
	}
	for _, old := range readCache() {
		replaced := slices.ContainsFunc(fresh, func(k *wire.KnownPlugin) bool { return bytes.Equal(k.Path, old.Path) })
		if !replaced && len(plugins) < maxCached {
			plugins = append(plugins, old)
		}
	}
	_ = writeCache(plugins) // a job runs without
}

func writeCache(plugins []*wire.KnownPlugin) error {
	path := cachePath()
	if path == "" {
		return nil
	}
	encoded, err := proto.Marshal(&wire.Known{Plugins: plugins})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The file is made anew, since opening a FIFO that is in its place would wait for ever.
	os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.Sum256(encoded)
	_, err = file.Write(append(sum[:], encoded...))
	return err
}

// isCacheable leaves out failures, which may be passing, and scripts, which may run
// something else each time.
func isCacheable(k *wire.KnownPlugin) bool {
	file, err := textfile.OpenOrdinary(string(k.Path))
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, 4)
	_, err = io.ReadFull(file, magic)
	return err == nil && string(magic) == "\x7fELF" && k.Description != nil
}
