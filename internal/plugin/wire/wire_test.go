package wire

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
)

// outline has a line for each thing that a plugin relies on.
func outline(file protoreflect.FileDescriptor) (lines []string) {
	for i := range file.Services().Len() {
		for methods, j := file.Services().Get(i).Methods(), 0; j < methods.Len(); j++ {
			m := methods.Get(j)
			lines = append(lines, fmt.Sprintf("%s(%s) %s, stream %v", m.FullName(), m.Input().Name(), m.Output().Name(), m.IsStreamingServer()))
		}
	}
	for i := range file.Messages().Len() {
		for fields, j := file.Messages().Get(i).Fields(), 0; j < fields.Len(); j++ {
			f := fields.Get(j)
			kind := f.Kind().String()
			if f.Message() != nil {
				kind = string(f.Message().Name())
			}
			lines = append(lines, fmt.Sprintf("%s = %d, %v %s", f.FullName(), f.Number(), f.Cardinality(), kind))
		}
	}
	for i := range file.Enums().Len() {
		for values, j := file.Enums().Get(i).Values(), 0; j < values.Len(); j++ {
			lines = append(lines, fmt.Sprintf("%s = %d", values.Get(j).FullName(), values.Get(j).Number()))
		}
	}
	return append(lines, fmt.Sprintf("%s=%s, descriptor %d", CookieKey, CookieValue, Lifeline))
}

// A version may gain calls and fields that older plugins can ignore, but never
// lose or change one.
func TestTheProtocolIsPinned(t *testing.T) {
	path := fmt.Sprintf("testdata/v%d.txt", Version)
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	pinned, current := strings.Split(strings.TrimSpace(string(content)), "\n"), slices.Concat(outline(File_plugin_proto), outline(File_coll_proto))
	for _, line := range pinned {
		if !slices.Contains(current, line) {
			t.Errorf("this has changed, which needs a new Version: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(pinned, line) {
			t.Errorf("add this line to %s: %s", path, line)
		}
	}
}

func TestDeclarationsAndSettingsCrossWhole(t *testing.T) {
	specs := params.Specs(
		params.Enum("mode", "a", []string{"a", "b"}, "Help.", params.Level(7), params.Synonym("manner")),
		params.Size("limit", 4, "More help.", params.Range(1, 9)),
	)
	needs := mca.Needs{Devices: []string{"/dev/x*"}, ByName: true}
	d := Describe(mca.Info{Framework: "btl", Name: "x", Aliases: []string{"y"}, Needs: needs, Params: specs})
	if got := params.Specs(d.Decls()...); !reflect.DeepEqual(got, specs) || !reflect.DeepEqual(d.Needs(), needs) {
		t.Errorf("got %+v and %+v", got, d.Needs())
	}
	settings := params.Settings{Entries: []params.Setting{
		{Name: "btl_y_manner", Value: "B", Origin: params.Origin{Source: params.SourceTune, File: "/caf\xe9", Line: 3}},
	}}
	got := DecodeSettings(EncodeSettings(settings))
	if !reflect.DeepEqual(got, settings) || d.Values(got).Text(specs[0]) != "b" || d.Values(got).Text(specs[1]) != "4" {
		t.Errorf("got %+v", got)
	}
}
