package registry

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/textfile"
)

const (
	// envKnown is the variable in which mcarun tells its ranks what it has found.
	envKnown = "GOMCA_PLUGINS"
	// maxKnown keeps that variable under Linux's limit of 128 KiB.
	maxKnown  = 90 << 10
	maxCached = 48
	// maxCacheSize is far more than that many descriptions take.
	maxCacheSize = 16 << 20
)

func encodeKnown(known *wire.Known) string {
	for proto.Size(known) > maxKnown && len(known.Plugins) > 0 {
		known.Plugins = known.Plugins[1:] // the ranks describe these themselves
	}
	encoded, _ := proto.Marshal(known) // its strings have come through protobuf
	return envKnown + "=" + base64.StdEncoding.EncodeToString(encoded[:min(len(encoded), maxKnown)])
}

// inheritedKnown is empty without mcarun.
func inheritedKnown() *wire.Known {
	known := new(wire.Known)
	if encoded, err := base64.StdEncoding.DecodeString(os.Getenv(envKnown)); err != nil || proto.Unmarshal(encoded, known) != nil {
		return new(wire.Known)
	}
	return known
}

func findKnown(plugins []*wire.KnownPlugin, path, identity string) *wire.KnownPlugin {
	for _, k := range plugins {
		if string(k.Path) == path && k.Identity == identity {
			return k
		}
	}
	return nil
}

// The cache is one file, of a checksum and the newest descriptions. Whatever goes
// wrong with it, such as two writers at once, costs only the time to describe.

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
	sum, known := sha256.Sum256(content[sha256.Size:]), new(wire.Known)
	if !bytes.HasPrefix(content, sum[:]) || proto.Unmarshal(content[sha256.Size:], known) != nil {
		return nil
	}
	return known.Plugins
}

// remember caches descriptions. It leaves out failures, which may be passing, and
// scripts, which may run something else each time.
func remember(fresh []*wire.KnownPlugin) {
	if !slices.ContainsFunc(fresh, isCacheable) {
		return
	}
	plugins := slices.DeleteFunc(slices.Clone(fresh), func(k *wire.KnownPlugin) bool { return !isCacheable(k) })
	for _, old := range readCache() {
		if len(plugins) < maxCached && !slices.ContainsFunc(fresh, func(k *wire.KnownPlugin) bool { return bytes.Equal(k.Path, old.Path) }) {
			plugins = append(plugins, old)
		}
	}
	encoded, err := proto.Marshal(&wire.Known{Plugins: plugins})
	if path, sum := cachePath(), sha256.Sum256(encoded); err == nil && path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		writeCache(path, append(sum[:], encoded...))
	}
}

// writeCache makes a new file, since opening a FIFO that is in its place would wait for ever.
func writeCache(path string, content []byte) {
	os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.Write(content)
}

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
