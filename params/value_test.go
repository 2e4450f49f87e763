package params

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestSpellings(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for _, tc := range []struct {
		decl Decl
		good map[string]string // spelling to plain form
		bad  []string
	}{
		{Int("n", 0, ""), map[string]string{"12": "12", " -3 ": "-3", "+7": "7", "0x10": "16", "0x1b": "27", "0o17": "15", "07": "7", "2K": "2048"},
			[]string{"", "abc", "12x", "1.5", "010", "1,000", "1e3", "1 2", "99999999999999999999", "9999999999t"}},
		{Int("n", 5, "", Range(0, 100)), map[string]string{"0": "0", "100": "100"}, []string{"-1", "101", "1k"}},
		{Size("n", 0, ""), map[string]string{"4k": "4096", "4KiB": "4096", "4 kB": "4096", "0x1000": "4096", "1.5k": "1536", "8G": "8589934592", "64B": "64"},
			[]string{"-1", "4kk", "k", "0.1k"}},
		{Bool("n", false, ""), map[string]string{"1": "true", "2": "true", "TRUE": "true", "On": "true", "y": "true", "0": "false", "Off": "false", "disabled": "false"},
			[]string{"", "maybe"}},
		{Float("n", 0, "", Range(0, 1)), map[string]string{".5": "0.5", "1e-3": "0.001"}, []string{"1.5", "NaN", "0,5"}},
		{Enum("n", "auto", []string{"auto", "plugin"}, ""), map[string]string{"PLUGIN": "plugin", "0": "auto"}, []string{"", "2", "plug"}},
		{Duration("n", 0, "", Range(0, time.Hour)), map[string]string{"250ms": "250ms", "2": "2s", "0.5": "500ms", "10 MS": "10ms", "1h": "1h0m0s"},
			[]string{"", "-1s", "2h", "soon", "1 2s"}},
		{List("n", nil, ""), map[string]string{" a, b ,,c,": "a,b,c", "": ""}, nil},
		{Path("n", "", ""), map[string]string{"~": "/home/me", "~/x": "/home/me/x", "/a/~/b": "/a/~/b"}, nil},
		{PathList("n", nil, ""), map[string]string{"~/a: /b::~/c": "/home/me/a:/b:/home/me/c"}, nil},
		{Select("n", "", ""), map[string]string{"": "", "Self, sm": "self,sm", "self sm": "self,sm", "^^ a,b": "^a,b"}, []string{"a,^b", "^a,^b", "a;b"}},
		{Verbosity("n", ""), map[string]string{"Debug": "80", "5": "5", "1000": "100", "-9": "-1"}, []string{"loud"}},
	} {
		// Values are checked in processes that have only the spec.
		var spec Spec
		data, _ := json.Marshal(tc.decl.Spec())
		if err := json.Unmarshal(data, &spec); err != nil {
			t.Fatal(err)
		}
		for text, want := range tc.good {
			if got, err := spec.Normalize(text); got != want || err != nil {
				t.Errorf("%s %q = %q, %v; want %q", spec.Kind, text, got, err, want)
			}
		}
		for _, text := range tc.bad {
			if err := spec.Check(text); err == nil || !strings.Contains(err.Error(), spec.Allowed()) {
				t.Errorf("%s %q: error %v should say what is allowed", spec.Kind, text, err)
			}
		}
	}
}

func TestSizesMatchArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	units := [][]string{{"", "b"}, {"k", "KB", "KiB"}, {"m", "M", "Mi"}, {"g", " GiB"}}
	for range 2000 {
		n, power := rng.IntN(1<<30), rng.IntN(len(units))
		text := fmt.Sprint(n, units[power][rng.IntN(len(units[power]))])
		if got, err := parseSize(text); got != n<<(10*power) || err != nil {
			t.Fatalf("%q = %d, %v", text, got, err)
		}
	}
}

func TestGet(t *testing.T) {
	limit := Size("eager_limit", 4096, "", Range(64, 1<<20), Synonym("short"))
	if got := limit.Get(Values{}); got != 4096 || limit.IsSet(Values{}) || limit.Origin(Values{}).String() != "default" {
		t.Errorf("the zero Values gave %d from %s", got, limit.Origin(Values{}))
	}
	for name, want := range map[string]int{
		"btl_sm_eager_limit": 8192, "btl_vader_eager_limit": 8192, "btl_vader_short": 8192,
		"opal_btl_sm_eager_limit": 8192, "BTL_SM_Eager_Limit": 8192,
		"btl_tcp_eager_limit": 4096, "eager_limit": 4096,
	} {
		if got := limit.Get(Of(name, "8k").Scope("btl_sm", "btl_vader")); got != want {
			t.Errorf("with %s set: got %d, want %d", name, got, want)
		}
	}
	if got := limit.Get(Of("btl_sm_eager_limit", "1").Scope("btl_sm")); got != 4096 {
		t.Errorf("a value out of range read as %d", got)
	}
	if got := List("l", []string{"a", "b"}, "").Get(Values{}); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("default list read as %q", got)
	}
	if got := Select("", "", "").Get(Of("btl", "^tcp").Scope("btl")); !reflect.DeepEqual(got, Selection{true, []string{"tcp"}}) {
		t.Errorf("the bare prefix read as %v", got)
	}
}

func TestSelectionAllows(t *testing.T) {
	for list, want := range map[string]bool{"": true, "sm": true, "vader": true, "self": false, "^vader": false, "^openib": true} {
		if sel, _ := parseSelection(list); sel.Allows("sm", "vader") != want {
			t.Errorf("%q allows sm: want %v", list, want)
		}
	}
}

func TestBadDeclarationPanics(t *testing.T) {
	for name, declare := range map[string]func(){
		"default out of range": func() { Int("n", 7, "", Range(0, 5)) },
		"default not a choice": func() { Enum("n", "c", []string{"a"}, "") },
		"level":                func() { Bool("n", true, "", Level(10)) },
		"name":                 func() { Bool("a b", true, "") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("accepted")
				}
			}()
			declare()
		})
	}
}
