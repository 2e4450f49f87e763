package cabi

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
)

var (
	infos           = table[info.Info]{kind: infoKind}
	environmentInfo = info.New(describeEnvironment()...)
)

func init() { infos.define(mpiInfoEnv, environmentInfo) }

func entry(key, value string) info.Entry { return info.Entry{Key: key, Value: value} }

func describeEnvironment() []info.Entry {
	name, _ := os.Hostname()
	dir, _ := os.Getwd()
	entries := []info.Entry{entry("host", name), entry("arch", runtime.GOARCH), entry("wdir", dir)}
	if len(os.Args) > 0 {
		entries = append(entries, entry("command", os.Args[0]), entry("argv", strings.Join(os.Args[1:], " ")))
	}
	return slices.DeleteFunc(entries, func(e info.Entry) bool { return e.Value == "" || len(e.Value) >= mpiMaxInfoVal })
}

// hintsOf gives nil for MPI_INFO_NULL.
func hintsOf(h handle) (*info.Info, error) {
	if h == mpiInfoNull {
		return nil, nil
	}
	return infos.get(h)
}

func newInfo(out *handle, entries ...info.Entry) error {
	*out = infos.add(info.New(entries...))
	return nil
}

func checkKey(key string) error {
	if key == "" || len(key) >= mpiMaxInfoKey {
		return errclass.InfoKey.Errorf("invalid key: it has %d bytes, and must have 1 to %d", len(key), mpiMaxInfoKey-1)
	}
	return nil
}

func infoCreate(out *handle) error             { return newInfo(out) }
func infoCreateEnv(out *handle) error          { return newInfo(out, describeEnvironment()...) }
func infoDup(in *info.Info, out *handle) error { return newInfo(out, in.All()...) }
func infoFree(ref *handle) error               { return infos.free(ref) }

func abiGetInfo(out *handle) error {
	size := strconv.Itoa(basicOf[mpiAint].size)
	return newInfo(out, entry("mpi_aint_size", size), entry("mpi_count_size", size), entry("mpi_offset_size", size))
}

func infoSet(in *info.Info, key, value string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if len(value) > mpiMaxInfoVal {
		return errclass.InfoValue.Errorf("invalid value: it has %d bytes, and the limit is %d", len(value), mpiMaxInfoVal)
	}
	in.Set(key, value)
	return nil
}

func infoDelete(in *info.Info, key string) error {
	if !in.Delete(key) {
		return errclass.InfoNokey.Errorf("the info object has no key %q", key)
	}
	return nil
}

// readInfo passes the value of a key, if there is one, to use.
func readInfo(in *info.Info, key string, flag *int32, use func(value string) error) error {
	value, found := in.Get(key)
	*flag = truth(found)
	if !found {
		return checkKey(key)
	}
	return use(value)
}

func infoGet(in *info.Info, key string, length int, out address, flag *int32) error {
	if length < 0 {
		return badArgument("valuelen is %d", length)
	}
	return readInfo(in, key, flag, func(value string) error { out.put(value, length+1); return nil })
}

func infoGetString(in *info.Info, key string, room *int32, out address, flag *int32) error {
	return readInfo(in, key, flag, func(value string) error { return out.offer(value, room) })
}

func infoGetValuelen(in *info.Info, key string, length, flag *int32) error {
	return readInfo(in, key, flag, func(value string) error { *length = int32(len(value)); return nil })
}

func infoGetNkeys(in *info.Info, n *int32) error {
	*n = int32(in.Len())
	return nil
}

func infoGetNthkey(in *info.Info, n int, out address) error {
	key, found := in.Nth(n)
	if !found {
		return badArgument("there is no key %d among %d", n, in.Len())
	}
	out.put(key, mpiMaxInfoKey)
	return nil
}
