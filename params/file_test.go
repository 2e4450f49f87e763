package params

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gomca/gomca/internal/textfile"
)

// lines flattens a file's content to "name=value" and "-x operand".
func (c fileContent) lines() []string {
	var lines []string
	for _, s := range c.settings {
		lines = append(lines, s.Name+"="+s.Value)
	}
	for _, x := range c.exports {
		lines = append(lines, "-x "+x.operand)
	}
	return lines
}

var goodFiles = map[string][]string{
	"a = 1\r\n\r\nb\t=\t2 \t":                  {"a=1", "b=2"},
	"a=1\rb=2\r":                               {"a=1", "b=2"},
	"# x\n// y\n/* z\nb = 2\n*/ a = 1":         {"a=1"},
	"a = 1 # c\nb = 2\t// c\nc = 3 /* c\nd */": {"a=1", "b=2", "c=3"},
	"a = x#y\nb = #fff\nc = //host/dir":        {"a=x#y", "b=#fff", "c=//host/dir"},
	"a =\nb = # none\nc = \"\"":                {"a=", "b=", "c="},
	`a = "x # y" # c`:                          {"a=x # y"},
	"a = 'x y'\nb = “z”\nc = it's":             {"a=x y", "b=z", "c=it's"},
	"a = b=c":                                  {"a=b=c"},
	"a = '$ORIGIN'\nb = 5$":                    {"a=$ORIGIN", "b=5$"},
	"a\u00a0=\u00a01\n\ufeffb = 2":             {"a=1", "b=2"},
	"OMPI_MCA_a=\"1\"\nexport OMPI_MCA_b=2":    {"a=1", "b=2"},
	"export UCX_TLS=tcp\nexport = 1":           {"export=1", "-x UCX_TLS=tcp"},
	`-mca a 1 --mca b "x y" c=-3 \`:            {"a=1", "b=x y", "c=-3"},
	"--mca btl self, sm , tcp # c":             {"btl=self,sm,tcp"},
	"-x A -x B='1 2' -x C* -x OMPI_MCA_d=4":    {"d=4", "-x A", "-x B=1 2", "-x C*"},
	"-mca mca_base_env_list A=1;B":             {"mca_base_env_list=A=1;B"},
}

var badFiles = map[string]string{
	"a = 1\nbtl self":               "f:2: expected",
	"\r\n\r\n= 1":                   "f:3: expected",
	"[mca]":                         "f:1: expected",
	"btl: self":                     "f:1: expected",
	"--mca btl":                     "f:1: expected",
	"--mca btl --mca pml ob1":       "f:1: expected",
	"--mca btl self sm":             "f:1: expected",
	"--bind-to=core":                "f:1: expected",
	"-x":                            "f:1: expected",
	`a = "x`:                        "f:1: a quote is not closed",
	`a = "x","y"`:                   "f:1: text follows",
	"a = 1\n/* x\nb = 2":            "f:2: this /* comment",
	"a = x,\\\ny":                   "f:1: a value cannot go on",
	"a = $HOME/x":                   "f:1: variables are not expanded",
	`-x PATH="${PATH}:/x"`:          "f:1: variables are not expanded",
	"OMPI_MCA_a=1 OMPI_MCA_b=2":     "f:1: write one assignment",
	"a\x00 \x00=\x00 \x001\x00\n\n": "f:1: not text",
}

func TestParseFile(t *testing.T) {
	for text, want := range goodFiles {
		if got, err := parseFile(text, Origin{}); err != nil || !slices.Equal(got.lines(), want) {
			t.Errorf("%q = %q, %v; want %q", text, got.lines(), err, want)
		}
	}
	for text, want := range badFiles {
		if _, err := parseFile(text, Origin{File: "f"}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func TestReadFileEncodings(t *testing.T) {
	const text = "a = é\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, data := range []string{text, "\ufeff" + text, utf16} {
		got, err := readFile(Origin{File: write(t, filepath.Join(t.TempDir(), "f"), data)})
		if err != nil || !slices.Equal(got.lines(), []string{"a=é"}) {
			t.Errorf("%q = %q, %v", data, got.lines(), err)
		}
	}
}

func TestReadFileRefusesHugeFile(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "f"), strings.Repeat("\n", maxFileSize+1))
	if _, err := readFile(Origin{File: path}); err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("got %v", err)
	}
}

// FuzzParseFile holds that what is read can be written back, and that line ends make no difference.
func FuzzParseFile(f *testing.F) {
	for text := range goodFiles {
		f.Add(text)
	}
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		content, err := parseFile(text, Origin{})
		windows, windowsErr := parseFile(strings.ReplaceAll(textfile.UnixLines(text), "\n", "\r\n")+"\r\n", Origin{})
		if (err == nil) != (windowsErr == nil) || !slices.Equal(content.settings, windows.settings) {
			t.Fatalf("CRLF changed %q, %v to %q, %v", content.lines(), err, windows.lines(), windowsErr)
		}
		for _, s := range content.settings {
			if strings.Contains(s.Value, "'") {
				continue
			}
			again, err := parseFile(EnvPrefix+s.Name+" = '"+s.Value+"'", Origin{})
			if err != nil || !slices.Equal(again.lines(), []string{s.Name + "=" + s.Value}) {
				t.Fatalf("%v read back as %q, %v", s, again.lines(), err)
			}
		}
	})
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
