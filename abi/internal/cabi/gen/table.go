package main

import (
	"log"
	"strconv"
	"strings"
)

// A line of calls.txt is one of these:
//
//	@name words      a macro, which later lines use as @name
//	== Title         begins a section of functions that work
//	!! Title         begins a section of functions that raise MPI_ERR_UNSUPPORTED_OPERATION
//	Name words [> goName] [| C shortcut] [|| whole C body]
//
// After Name, "+" adds the large-count form, "&" the non-blocking and persistent
// forms, and ">type" sets the C result. Go's function is Name in camel case,
// unless the line names another. Each word is one of these:
//
//	name:kind        a parameter (see kinds.go); a lone word is both
//	_name:kind       a parameter that is checked, and not passed to Go
//	=expression      an argument that only Go's function has
//	struct{ ... }    parameters that Go takes as one struct, with their handles unchecked
type function struct {
	name, result string
	section      *section
	words        []string
	large        bool
	goName       string
	shortcut     string
	inC          bool // the shortcut is all there is
}

type section struct {
	title     string
	works     bool
	functions []*function
}

func lines(table string) (content []string) {
	for line := range strings.Lines(table) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			content = append(content, line)
		}
	}
	return content
}

func parseCalls(table string) (sections []*section) {
	macros := map[string][]string{}
	for _, line := range lines(table) {
		if mark := line[:2]; mark == "==" || mark == "!!" {
			sections = append(sections, &section{title: line[3:], works: mark == "=="})
			continue
		}
		line, shortcut, _ := strings.Cut(line, " |")
		line, goName, _ := strings.Cut(line, " > ")
		fields := strings.Fields(line)
		var words []string
		for _, word := range fields[1:] {
			if word[0] != '@' {
				words = append(words, word)
			} else if words = append(words, macros[word]...); macros[word] == nil {
				log.Fatalf("%s: no macro %s", fields[0], word)
			}
		}
		if line[0] == '@' {
			macros[fields[0]] = words
			continue
		}
		s := sections[len(sections)-1]
		head, result, _ := strings.Cut(fields[0], ">")
		f := function{name: strings.TrimRight(head, "+&"), result: result, section: s, words: words, large: strings.Contains(head, "+"), goName: goName}
		f.shortcut, f.inC = strings.TrimLeft(shortcut, "| "), strings.HasPrefix(shortcut, "|")
		if f.result == "" {
			f.result = "int"
		}
		if f.goName == "" {
			f.goName = strings.ToLower(f.name[:1]) + camel(f.name)[1:]
		}
		if !strings.Contains(head, "&") {
			s.functions = append(s.functions, &f)
			continue
		}
		s.functions = append(s.functions, f.form(f.name, "=form{}"),
			f.form("I"+strings.ToLower(f.name), "=form{", "request:request*", "=false", "}"),
			f.form(f.name+"_init", "_info:hints", "=form{", "request:request*", "=true", "}"))
	}
	return sections
}

func (f function) form(name string, more ...string) *function {
	f.name, f.words = name, append(f.words[:len(f.words):len(f.words)], more...)
	return &f
}

// camel turns COMM_WORLD or Comm_world into CommWorld.
func camel(name string) (joined string) {
	for part := range strings.SplitSeq(name, "_") {
		joined += strings.ToUpper(part[:1]) + strings.ToLower(part[1:])
	}
	return joined
}

// constants are one line of constants.txt.
type constants struct {
	cType  string
	names  []string
	values []int64
}

func parseConstants(table string) (all []constants) {
	for _, line := range lines(table) {
		fields := strings.Fields(line)
		c := constants{cType: strings.ReplaceAll(fields[0], ".", " ")}
		var value int64
		for _, field := range fields[1:] {
			name, text, given := strings.Cut(field, "=")
			if value++; given {
				var err error
				if value, err = strconv.ParseInt(text, 0, 64); err != nil {
					log.Fatalf("%s: %v", name, err)
				}
			}
			c.names, c.values = append(c.names, name), append(c.values, value)
		}
		all = append(all, c)
	}
	return all
}
