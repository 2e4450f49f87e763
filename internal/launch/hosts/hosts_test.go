package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) ([]Host, error) {
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(path)
}

func TestHostfileAsPeopleSaveIt(t *testing.T) {
	const clean = "a slots=2\nb slots=3\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, wide, "\ufeffa slots=2\r\n\r\nb slots=3", "a slots=2\rb slots=3\r", "a:2\nb : 3", "\ta\tSLOTS = 2 \nb\u00a0cpu=3",
		`"a" slots="2"` + "\n'b:3'", "# nodes /*\na count=2 # two\n/* c\nd */ b:3 // three", "a\nb\nA\nb:2", "a:2\nc\nb:3\n^c",
	} {
		if got, err := read(t, text); !slices.Equal(got, []Host{{Name: "a", Slots: 2}, {Name: "b", Slots: 3}}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestHostfileLines(t *testing.T) {
	for text, want := range map[string]Host{
		"w.a.invalid":                       {Name: "w.a.invalid", Slots: PerCPU},
		"me@h slots=0 port=2222":            {Name: "h", User: "me", Port: 2222},
		"h:2 user=me":                       {Name: "h", User: "me", Slots: 2},
		"h max-slots=4":                     {Name: "h", Slots: 4, MaxSlots: 4},
		"fd00::1 slots=2":                   {Name: "fd00::1", Slots: 2},
		"fd00:: slots=2":                    {Name: "fd00::", Slots: 2},
		"[fd00::1]:2":                       {Name: "fd00::1", Slots: 2},
		"10.0.0.1:2":                        {Name: "10.0.0.1", Slots: 2},
		"job-worker-0.job.ns.svc slots=1\n": {Name: "job-worker-0.job.ns.svc", Slots: 1},
	} {
		if got, err := read(t, text); !slices.Equal(got, []Host{want}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestHostfileErrorsGiveTheLine(t *testing.T) {
	for _, line := range []string{
		"-oProxyCommand=x", "-l@h", "h;id", "$(id)", "h slots=-1", "h slots=two", "h slots=", "h slot=2", "h 4", "a slots=2", "h:2 slots=2",
		"h slots=3 max_slots=2", "h port=70000", "h:", "h:99999999999999999999", "me@a", "/* never closed", "b,c",
	} {
		if _, err := read(t, "/* two\nlines */ a slots=1\n"+line+"\nz\n"); err == nil || !strings.Contains(err.Error(), "hosts:3: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
	if _, err := read(t, "# nothing\n"); err == nil {
		t.Error("an empty file is accepted")
	}
	if _, err := ReadFile("/dev/zero"); err == nil || !strings.Contains(err.Error(), "larger than 16 MiB") {
		t.Errorf("an endless file gave %v", err)
	}
}

func TestParseList(t *testing.T) {
	got, err := ParseList("a,b:4, a,c:*,::1")
	if !slices.Equal(got, []Host{{Name: "a", Slots: 2}, {Name: "b", Slots: 4}, {Name: "c", Slots: PerCPU}, {Name: "::1", Slots: 1}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestParseSlurm(t *testing.T) {
	all, err := ParseSlurm("n[08-10,3],gpu,r[1-2]c[1,2]x", "4(x3),2,1(x5)")
	var got []string
	for _, h := range all {
		got = append(got, fmt.Sprint(h.Name, ":", h.Slots))
	}
	if want := "n08:4 n09:4 n10:4 n3:2 gpu:1 r1c1x:1 r1c2x:1 r2c1x:1 r2c2x:1"; strings.Join(got, " ") != want {
		t.Errorf("got %v, %v", got, err)
	}
	for nodes, tasks := range map[string]string{"n[1-": "1", "n[3-1]": "1", "n[0-999999999]": "1", "-n": "1", "a,b": "1", "a": "1(x2)", "b": ""} {
		if _, err := ParseSlurm(nodes, tasks); err == nil {
			t.Errorf("%s with %s is accepted", nodes, tasks)
		}
	}
}

// checkSafe fails for a host that ssh or a shell could misread.
func checkSafe(t *testing.T, all []Host) {
	for _, h := range all {
		if h.Name == "" || h.Name[0] == '-' || strings.HasPrefix(h.User, "-") || strings.ContainsAny(h.Name+h.User, " \t\n'\"`$;&|<>()\\@,") ||
			h.Slots < PerCPU || h.Slots > MaxRanks {
			t.Errorf("accepted %+v", h)
		}
	}
}

func FuzzHostfile(f *testing.F) {
	f.Add("me@a slots=2 max_slots=4 port=22 # x\r\n[fe80::1%eth0]:2\n/* c */ ^b\na\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := newHostfile()
		_ = eachLine("", text, file.addLine) // the hosts before a bad line are checked too
		fromList, _ := ParseList(text)
		checkSafe(t, append(file.hosts, fromList...))
	})
}

func FuzzSlurm(f *testing.F) {
	f.Add("n[08-10,3]x[1],gpu", "4(x3),2,1")
	f.Fuzz(func(t *testing.T, nodes, tasks string) {
		all, _ := ParseSlurm(nodes, tasks)
		checkSafe(t, all)
	})
}
