package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/params"
)

// launcher has flags of each shape that mcarun has.
func launcher() (*pflag.FlagSet, func() string) {
	var src params.Sources
	fs := NewFlagSet("mcarun")
	np, bind := fs.IntP("np", "n", 0, "start `N` ranks"), fs.String("bind-to", "", "")
	tag, exports := fs.Bool("tag-output", false, ""), fs.StringArrayP("export", "x", nil, "")
	Alias(fs, "np", "c")
	Choices(fs, "bind-to", "core", "none")
	ParamFlags(fs, &src)
	return fs, func() string {
		var mca []string
		for _, s := range src.CommandLine {
			mca = append(mca, s.Name+"="+s.Value)
		}
		return fmt.Sprintf("%d %q %v %v %v %v", *np, *bind, *tag, *exports, mca, src.Tune)
	}
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"-np 4 a -np 5 --mca x y":                  `4 "" false [] [] [] [a -np 5 --mca x y]`,
		"--n 4 -bind-to core -tag-output a":        `4 "core" true [] [] [] [a]`,
		"-n4 --bind_to=none --tag-output=false":    `4 "none" false [] [] [] []`,
		"-c 2 -x A=1 -xB -- -a":                    `2 "" false [A=1 B] [] [] [-a]`,
		"--mca a -1 -mca b c=d -gmca e ^f -tune t": `0 "" false [] [a=-1 b=c=d e=^f] [t] []`,
	} {
		fs, state := launcher()
		rest, err := Parse(fs, strings.Fields(line))
		if got := fmt.Sprint(state(), " ", rest); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for line, want := range map[string]string{
		"-np":           "-np needs N",
		"--mca btl":     "--mca needs NAME VALUE",
		"--mca=btl sm":  "write --mca NAME VALUE",
		"-np four":      `"four"`,
		"-xml a":        "unknown flag -xml",
		"--bindto core": "did you mean --bind-to?",
		"-=":            "unknown flag",
		"---":           "unknown flag",
		"-z":            "mcarun --help",
	} {
		fs, _ := launcher()
		if _, err := Parse(fs, strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if fs, _ := launcher(); !errors.Is(second(Parse(fs, []string{"-help"})), pflag.ErrHelp) {
		t.Error("-help did not ask for help")
	}
}

func second(_ []string, err error) error { return err }

func TestCandidates(t *testing.T) {
	find := func() Catalog {
		return Catalog{
			Specs: params.Specs(params.Select("btl", "", ""), params.Bool("btl_on", true, ""),
				params.Enum("place", "auto", []string{"auto", "plugin"}, "")),
			Components: map[string][]string{"btl": {"self", "sm", "tcp"}},
		}
	}
	for line, want := range map[string]string{
		"--t":                     "--tag-output --tune",
		"-np 2 -bind-to ":         "core none",
		"--mca b":                 "btl btl_on",
		"-mca place p":            "plugin",
		"--mca btl_on ":           "false true",
		"--mca btl ^self,s":       "^self,sm",
		"--mca btl sm --b":        "--bind-to",
		"--tune ":                 "",
		"./prog --mca ":           "",
		"./prog -v : --bind-to c": "core",
	} {
		fs, _ := launcher()
		syntax := Syntax{Flags: fs, Catalog: find}
		if got := strings.Join(syntax.candidates(strings.Split(line, " ")), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
