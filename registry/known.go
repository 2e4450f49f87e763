package registry

import (
	"encoding/base64"
	"os"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
)

// maxKnown keeps [wire.KnownVariable] under Linux's limit of 128 KiB.
const maxKnown = 90 << 10

func encodeKnown(known *wire.Known) string {
	for proto.Size(known) > maxKnown && len(known.Plugins) > 0 {
		known.Plugins = known.Plugins[1:] // the ranks describe these themselves
	}
	encoded, _ := proto.Marshal(known) // its strings have come through protobuf
	return wire.KnownVariable + "=" + base64.StdEncoding.EncodeToString(encoded[:min(len(encoded), maxKnown)])
}

// inheritedKnown is empty without mcarun.
func inheritedKnown() *wire.Known {
	encoded, err := base64.StdEncoding.DecodeString(os.Getenv(wire.KnownVariable))
	if err != nil {
		return new(wire.Known)
	}
	known := new(wire.Known)
	if err := proto.Unmarshal(encoded, known); err != nil {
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
