package shm_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/internal/testing/seccomp"
	"github.com/gomca/gomca/mca/shm"
)

func attachToSelf(t *testing.T) *shm.Process {
	t.Helper()
	p, err := shm.Attach(shm.Self())
	if err != nil {
		t.Skip(err)
	}
	return p
}

func mapPages(t *testing.T, pages int) []byte {
	t.Helper()
	mem, err := unix.Mmap(-1, 0, pages*os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mem) })
	return mem
}

func TestProcessCopiesSpans(t *testing.T) {
	p, mem := attachToSelf(t), mapPages(t, 64)
	random := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, len(mem))
	var spans []shm.Span
	var packed []byte
	for at := 0; at+100 < len(mem); at += 100 {
		part := want[at:][:random.IntN(100)]
		for i := range part {
			part[i] = byte(random.Int())
		}
		spans = append(spans, shm.Span{Address: shm.Address(mem[at:]), Length: uint64(len(part))})
		packed = append(packed, part...)
	}
	if err := p.WriteSpans(spans, packed); err != nil || !bytes.Equal(mem, want) {
		t.Fatalf("the spans were not written: %v", err)
	}
	got := make([]byte, len(packed))
	if err := p.ReadSpans(got, spans); err != nil || !bytes.Equal(got, packed) {
		t.Fatalf("the spans were not read: %v", err)
	}
}

func TestProcessReportsAFault(t *testing.T) {
	p, good, bad := attachToSelf(t), mapPages(t, 2), mapPages(t, 2)
	if err := unix.Mprotect(bad[os.Getpagesize():], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	for i, err := range []error{
		p.Read(good, shm.Address(bad)), p.Read(bad, shm.Address(good)),
		p.Write(shm.Address(bad), good), p.Write(shm.Address(good), bad), p.Read(good, 0),
	} {
		if !errors.Is(err, shm.ErrFault) {
			t.Errorf("copy %d returned %v", i, err)
		}
	}
}

// In another namespace, the number of a process names a stranger or nobody.
func TestAttachRefusesAnotherProcess(t *testing.T) {
	stranger, nobody := shm.Self(), shm.Self()
	stranger[len(stranger)-1]++
	binary.LittleEndian.PutUint64(nobody[:], 1<<30)
	for _, id := range []shm.Identity{stranger, nobody} {
		if _, err := shm.Attach(id); !errors.Is(err, shm.ErrDenied) {
			t.Errorf("Attach returned %v", err)
		}
	}
}

func TestAttachUnderSeccomp(t *testing.T) {
	const variable = "SHM_TEST_FILTERED"
	for name, action := range seccomp.Actions {
		for callName, call := range map[string]uint32{"read": unix.SYS_PROCESS_VM_READV, "write": unix.SYS_PROCESS_VM_WRITEV} {
			t.Run(name+"-"+callName, func(t *testing.T) {
				if os.Getenv(variable) == "" {
					attachToSelf(t)
					child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
					child.Env = append(os.Environ(), variable+"=1")
					if out, err := child.CombinedOutput(); err != nil {
						t.Fatalf("%v: %s", err, out)
					}
					return
				}
				if err := seccomp.Filter(action, call); err != nil {
					t.Fatal(err)
				}
				if _, err := shm.Attach(shm.Self()); errors.Is(err, shm.ErrDenied) == (name == "allow") {
					t.Fatalf("Attach returned %v", err)
				}
			})
		}
	}
}
