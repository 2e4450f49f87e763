package main

import (
	"debug/elf"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gomca/gomca/abi/internal/spec"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

// untranslated matches the families that no argument of a layer holds.
var untranslated = regexp.MustCompile(`^(versions|spawn arguments|callbacks|tool (safeties|orders|handles))`)

// handleKinds are those of the MPI_*_c2f functions, by their C type.
var handleKinds = map[string]string{
	"MPI_Comm": "Comm", "MPI_Datatype": "Type", "MPI_Errhandler": "Errhandler", "MPI_File": "File", "MPI_Group": "Group",
	"MPI_Info": "Info", "MPI_Message": "Message", "MPI_Op": "Op", "MPI_Request": "Request", "MPI_Session": "Session", "MPI_Win": "Win",
}

// constantChecks is C that compares the table with a peer's header. A handle must come back
// from the table's integer, and a datatype must be the one of that name in the core.
func constantChecks(p peer, header []byte) (checks []string) {
	for _, d := range spec.StandardABI {
		for _, c := range d.Constants {
			value, known := p.Values[c.Name]
			name, kind := "MPI_"+c.Name, handleKinds[d.C]
			named := regexp.MustCompile(`(?m)^(#\s*define)?\s+` + name + `[\s,]`).Match(header)
			switch {
			case untranslated.MatchString(string(d.Family)), !named && !known:
			case !known:
				checks = append(checks, fmt.Sprintf("CHECK(!\"the table has %s\");", name))
			case kind == "":
				checks = append(checks, fmt.Sprintf("CHECK((long)%s == %d);", name, value))
			default:
				checks = append(checks, fmt.Sprintf("#ifdef %s\nCHECK(MPI_%s_c2f(%[1]s) == %[3]d && MPI_%[2]s_f2c(%[3]d) == %[1]s);\n#endif", name, kind, value))
			}
		}
	}
	return checks
}

// The program passes on the peer, which proves the table, and then on the layer. Both must
// give each predefined datatype the same size, and read a status alike.
func TestLayerHasThePeersConstantsAndLayouts(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		header, err := os.ReadFile(peerFile(t, p.dir, "include/mpi.h"))
		must(t, err)
		checks := constantChecks(p, header)
		if len(checks) < 250 {
			t.Fatalf("only %d constants", len(checks))
		}
		for _, d := range spec.StandardABI {
			for _, c := range d.Constants {
				if d.Family == spec.Datatypes && c.Name != "DATATYPE_NULL" {
					checks = append(checks, fmt.Sprintf("#ifdef MPI_%s\nSHOW_TYPE(MPI_%[1]s);\n#endif", c.Name))
				}
			}
		}
		program := p.compile(t, "testdata/layouts.c", `-DCHECKS="`+writeSource(t, strings.Join(checks, "\n"))+`"`)
		alone := []string{"UCX_NET_DEVICES=lo", "FI_TCP_IFACE=lo", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "TMPDIR=" + t.TempDir()}
		theirs := jobtest.Job{Argv: []string{program}, Env: alone}.Run(t).Succeeded(t)
		ours := strings.Split(in.run(t, 1, "--abi", p.Name, program).Succeeded(t), "\n")
		for line := range strings.SplitSeq(theirs, "\n") {
			lacking := strings.HasSuffix(line, ": 0 bytes in 0") // the peer was built without this type
			if !lacking && !slices.Contains(ours, line) {
				t.Errorf("only the peer prints %s", line)
			}
		}
	})
}

func definedSymbols(t *testing.T, path string) map[string]elf.Symbol {
	t.Helper()
	file, err := elf.Open(path)
	must(t, err)
	defer file.Close()
	all, err := file.DynamicSymbols()
	must(t, err)
	defined := map[string]elf.Symbol{}
	for _, symbol := range all {
		if symbol.Section != elf.SHN_UNDEF {
			defined[symbol.Name] = symbol
		}
	}
	return defined
}

func TestLayerHasThePeersSymbols(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		header, err := os.ReadFile(peerFile(t, p.dir, "include/mpi.h"))
		must(t, err)
		mentioned := regexp.MustCompile(`\w+`).FindAllString(string(header), -1)
		macros := matches(t, header, `^#\s*define (\w+)`, 200)
		public := regexp.MustCompile(`^P?MPIX?_([A-Z][a-z]|T_[a-z])`)
		ours := definedSymbols(t, in.path("lib/"+p.Name+"/"+p.soname))
		checked := 0
		for name, theirs := range definedSymbols(t, peerFile(t, p.dir, "lib", p.soname)) {
			// QMPI is a way into MPICH's own code. A symbol with a macro's name is Fortran's.
			declared := slices.Contains(mentioned, name) && !strings.HasPrefix(name, "QMPI") && !slices.Contains(macros, name)
			if !public.MatchString(name) && !declared {
				continue
			}
			checked++
			switch symbol, found := ours[name]; {
			case !found:
				t.Errorf("the layer lacks %s", name)
			case elf.ST_TYPE(theirs.Info) == elf.STT_OBJECT && symbol.Size != theirs.Size:
				t.Errorf("%s has %d bytes, and the peer's has %d", name, symbol.Size, theirs.Size)
			}
		}
		if checked < 900 {
			t.Errorf("only %d symbols", checked)
		}
	})
}

// The core's function would answer for one that a layer lacked, and take the wrong constants.
func TestLayerCoversTheCore(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		ours := definedSymbols(t, in.path("lib/"+p.Name+"/"+p.soname))
		for name := range definedSymbols(t, in.path("lib/libmpi_abi.so.1")) {
			if _, found := ours[name]; !found && strings.Contains(name, "MPI_") {
				t.Errorf("the layer lacks %s", name)
			}
		}
	})
}
