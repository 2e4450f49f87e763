package cabi

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// info needs the lock of details. A nil one is empty.
type info struct{ entries []entry }

type entry struct{ key, value string }

var (
	infos           = table[info]{kind: infoKind}
	environmentInfo = new(info)
)

func init() {
	environmentInfo.entries = describeEnvironment()
	infos.define(mpiInfoEnv, environmentInfo)
}

func describeEnvironment() []entry {
	name, _ := os.Hostname()
	dir, _ := os.Getwd()
	entries := []entry{{"host", name}, {"arch", runtime.GOARCH}, {"wdir", dir}}
	if len(os.Args) > 0 {
		entries = append(entries, entry{"command", os.Args[0]}, entry{"argv", strings.Join(os.Args[1:], " ")})
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.value == "" || len(e.value) >= mpiMaxInfoVal })
}

// hintsOf gives nil for MPI_INFO_NULL.
func hintsOf(h handle) (*info, error) {
	if h == mpiInfoNull {
		return nil, nil
	}
	return infos.get(h)
}

func newInfo(out *handle, entries ...entry) error {
	*out = infos.add(&info{entries})
	return nil
}

func (in *info) all() []entry {
	details.Lock()
	defer details.Unlock()
	if in == nil {
		return nil
	}
	return slices.Clone(in.entries)
}

func (in *info) index(key string) int {
	return slices.IndexFunc(in.entries, func(e entry) bool { return e.key == key })
}

func (in *info) lookUp(key string) (value string, found bool) {
	details.Lock()
	defer details.Unlock()
	if in == nil || in.index(key) < 0 {
		return "", false
	}
	return in.entries[in.index(key)].value, true
}

func checkKey(key string) error {
	if key == "" || len(key) >= mpiMaxInfoKey {
		return failf(mpiErrInfoKey, "invalid key: it has %d bytes, and must have 1 to %d", len(key), mpiMaxInfoKey-1)
	}
	return nil
}

func infoCreate(out *handle) error        { return newInfo(out) }
func infoCreateEnv(out *handle) error     { return newInfo(out, describeEnvironment()...) }
func infoDup(in *info, out *handle) error { return newInfo(out, in.all()...) }
func infoFree(ref *handle) error          { return infos.free(ref) }

func abiGetInfo(out *handle) error {
	size := strconv.Itoa(basicOf[mpiAint].size)
	return newInfo(out, entry{"mpi_aint_size", size}, entry{"mpi_count_size", size}, entry{"mpi_offset_size", size})
}

func infoSet(in *info, key, value string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if len(value) > mpiMaxInfoVal {
		return failf(mpiErrInfoValue, "invalid value: it has %d bytes, and the limit is %d", len(value), mpiMaxInfoVal)
	}
	in.set(key, value)
	return nil
}

func (in *info) set(key, value string) {
	details.Lock()
	defer details.Unlock()
	if i := in.index(key); i >= 0 {
		in.entries[i].value = value
	} else {
		in.entries = append(in.entries, entry{key, value})
	}
}

func infoDelete(in *info, key string) error {
	details.Lock()
	defer details.Unlock()
	i := in.index(key)
	if i < 0 {
		return failf(mpiErrInfoNokey, "the info object has no key %q", key)
	}
	in.entries = slices.Delete(in.entries, i, i+1)
	return nil
}

// read passes the value of a key, if there is one, to use.
func (in *info) read(key string, flag *int32, use func(value string) error) error {
	value, found := in.lookUp(key)
	if *flag = truth(found); !found {
		return checkKey(key)
	}
	return use(value)
}

func infoGet(in *info, key string, length int, out address, flag *int32) error {
	if length < 0 {
		return badArgument("valuelen is %d", length)
	}
	return in.read(key, flag, func(value string) error { out.put(value, length+1); return nil })
}

func infoGetString(in *info, key string, room *int32, out address, flag *int32) error {
	return in.read(key, flag, func(value string) error { return out.offer(value, room) })
}

func infoGetValuelen(in *info, key string, length, flag *int32) error {
	return in.read(key, flag, func(value string) error { *length = int32(len(value)); return nil })
}

func infoGetNkeys(in *info, n *int32) error {
	details.Lock()
	defer details.Unlock()
	*n = int32(len(in.entries))
	return nil
}

func infoGetNthkey(in *info, n int, out address) error {
	details.Lock()
	defer details.Unlock()
	if uint(n) >= uint(len(in.entries)) {
		return badArgument("there is no key %d among %d", n, len(in.entries))
	}
	out.put(in.entries[n].key, mpiMaxInfoKey)
	return nil
}
