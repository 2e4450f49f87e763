package main

import (
	"os"
	"path"
	"regexp"
	"strings"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^```.*?^```$")
	section    = regexp.MustCompile(`(?m)^## .*`)
	table      = regexp.MustCompile(`(?m)(^\|.*\n)+`)
	cell       = regexp.MustCompile(`\|((?:\\\||[^|])*)`)
	// A span of code is matched too, so that Go's f[T](x) inside one is not taken for a link.
	link = regexp.MustCompile("`[^`]*`|" + `(!?)\[([^\[\]]*)\]\(([^)#\s]*)[^)\s]*\)`)
)

// readManual returns a file of the manual, without what a terminal cannot show: links and wide tables.
func readManual(source string) (title, body string, err error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", "", err
	}
	heading, body, _ := strings.Cut(string(text), "\n")
	body = outsideCode(body, func(prose string) string {
		prose = link.ReplaceAllStringFunc(prose, func(match string) string { return reference(source, match) })
		return table.ReplaceAllStringFunc(prose, definitions)
	})
	return strings.NewReplacer("# ", "", "`", "").Replace(heading), body, nil
}

// outsideCode rewrites the stretches of text between its blocks of code.
func outsideCode(text string, rewrite func(string) string) string {
	blocks := append(fencedCode.FindAllString(text, -1), "")
	var result strings.Builder
	for i, prose := range fencedCode.Split(text, -1) {
		result.WriteString(rewrite(prose) + blocks[i])
	}
	return result.String()
}

func capitalizeSections(prose string) string {
	return section.ReplaceAllStringFunc(prose, strings.ToUpper)
}

// reference turns a link in the file source into its words, with the man page that it leads to.
func reference(source, match string) string {
	if strings.HasPrefix(match, "`") {
		return match
	}
	parts := link.FindStringSubmatch(match)
	isImage, words, destination := parts[1] != "", parts[2], parts[3]
	target := path.Join(path.Dir(source), destination)
	hasPage := target == "README.md" || path.Dir(target) == "docs" && path.Ext(target) == ".md"
	switch {
	case isImage:
		return ""
	case !hasPage || target == source:
		return words
	case strings.HasSuffix(words, ".md"):
		return pageOf(target).String()
	}
	return words + " (see " + pageOf(target).String() + ")"
}

// definitions makes each row of a table a definition of its first cell. If there are
// several other cells, each is given its column's heading.
func definitions(text string) string {
	rows := strings.Split(strings.TrimSpace(text), "\n")
	if len(rows) < 3 {
		return text
	}
	headings := cells(rows[0])
	var list strings.Builder
	term := headings[0]
	for _, row := range rows[2:] {
		var facts []string
		for i, content := range cells(row) {
			switch {
			case content == "":
			case i == 0:
				term = content // a row that leaves it out continues the one above
			case len(headings) > 2 && i < len(headings) && headings[i] != "":
				facts = append(facts, "*"+headings[i]+":* "+content)
			default:
				facts = append(facts, content)
			}
		}
		list.WriteString("\n" + term + "\n")
		if len(facts) > 0 {
			list.WriteString(": " + strings.Join(facts, "; ") + "\n")
		}
	}
	return list.String()
}

func cells(row string) []string {
	var contents []string
	for _, match := range cell.FindAllStringSubmatch(strings.TrimSuffix(row, "|"), -1) {
		contents = append(contents, strings.ReplaceAll(strings.TrimSpace(match[1]), `\|`, "|"))
	}
	return contents
}
