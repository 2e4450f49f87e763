package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gomca/gomca/abi/internal/cshmem"
)

// word is how a Go type crosses: as what Go exports, and as what C declares.
type word struct{ exported, c string }

var words = map[reflect.Kind]word{
	reflect.Bool:          {"bool", "bool"},
	reflect.Int:           {"int", "long"},
	reflect.Uint:          {"uint", "size_t"},
	reflect.Uint64:        {"uint64", "uint64_t"},
	reflect.Uintptr:       {"uintptr", "const void *"}, // a handle
	reflect.Pointer:       {"unsafe.Pointer", "const void *"},
	reflect.UnsafePointer: {"unsafe.Pointer", "const void *"},
}

// crossings exports each method of cshmem.Routine, and gives C a function osh_Method
// that calls it.
func crossings() (exports, calls string) {
	exports = tagged + "package main\n\nimport \"C\"\n\nimport (\n\t\"unsafe\"\n\n\t\"github.com/gomca/gomca/abi/internal/cshmem\"\n)\n"
	calls = "// " + notice + "\n\n#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n#include \"guest.h\"\n#include \"site.h\"\n"
	for method := range reflect.TypeFor[*cshmem.Routine]().Methods() {
		var goParameters, goArguments, cParameters, cArguments []string
		for i := range method.Type.NumIn() {
			name, t := fmt.Sprint("a", i), method.Type.In(i)
			argument := name
			if t.String() != words[t.Kind()].exported {
				argument = fmt.Sprintf("(%v)(%s)", t, name)
			}
			goParameters, goArguments = append(goParameters, name+" "+words[t.Kind()].exported), append(goArguments, argument)
			cParameters, cArguments = append(cParameters, words[t.Kind()].c+" "+name), append(cArguments, name)
		}
		goResult, cResult, give, keep, giveKept := "", "void", "", "", ""
		if method.Type.NumOut() > 0 {
			w := words[method.Type.Out(0).Kind()]
			goResult, cResult, give = w.exported+" ", strings.Replace(w.c, "const ", "", 1), "return "
			keep, giveKept = cResult+" result = ", " return result;"
		}
		exports += fmt.Sprintf("\n//export gomcaShmem%s\nfunc gomcaShmem%[1]s(%s, site uintptr) %s{\n\tdefer cshmem.Survive(%s)\n\tdefer cshmem.Observe(%[4]s, site).End()\n\t%s%[4]s.%[1]s(%[6]s)\n}\n",
			method.Name, strings.Join(goParameters, ", "), goResult, goArguments[0], give, strings.Join(goArguments[1:], ", "))
		calls += fmt.Sprintf("\n%s gomcaShmem%s(%s, uintptr_t site);\nstatic __attribute__((noinline, unused)) %[1]s osh_%[2]s(%[3]s) { gomca_enter(); %[4]sgomcaShmem%[2]s(%[5]s, gomca_site((uintptr_t)a0)); gomca_leave();%[6]s }\n",
			cResult, method.Name, strings.Join(cParameters, ", "), keep, strings.Join(cArguments, ", "), giveKept)
	}
	return exports, calls
}
