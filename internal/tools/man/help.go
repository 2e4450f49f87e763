package main

import (
	"regexp"
	"strings"
)

var (
	flagLine     = regexp.MustCompile(`^ +(-\S.*?)  +(\S.*)`)
	flagsHeading = regexp.MustCompile(`^Flags(.*):$`)
	markup       = regexp.MustCompile("[\\\\`*_<\\[]")
)

// fromHelp turns a command's help into the sections Synopsis, Description and Options.
func fromHelp(help string) string {
	paragraphs := strings.Split(strings.TrimSpace(help), "\n\n")
	var description, options string
	for _, paragraph := range paragraphs[1:] {
		lines := strings.Split(paragraph, "\n")
		switch {
		case flagsHeading.MatchString(lines[0]) || flagLine.MatchString(lines[0]):
			options += flagList(lines)
		case strings.HasPrefix(paragraph, " "):
			description += codeBlock(paragraph)
		default:
			description += escape(paragraph) + "\n\n"
		}
	}
	synopsis := strings.TrimPrefix(paragraphs[0], "Usage: ")
	synopsis = regexp.MustCompile(`\n +`).ReplaceAllString(synopsis, "\n")
	return "## Synopsis\n\n" + codeBlock(synopsis) + "## Description\n\n" + description + "## Options\n\n" + options
}

// flagList joins each flag's wrapped lines, and makes a list of definitions.
func flagList(lines []string) string {
	var list strings.Builder
	for _, line := range lines {
		flag := flagLine.FindStringSubmatch(line)
		switch {
		case line == "Flags:":
		case flagsHeading.MatchString(line):
			list.WriteString("### " + strings.TrimSuffix(line, ":"))
		case flag != nil:
			list.WriteString("\n\n`" + flag[1] + "`\n: " + escape(flag[2]))
		default:
			list.WriteString(" " + escape(strings.TrimSpace(line)))
		}
	}
	return list.String() + "\n\n"
}

func codeBlock(text string) string { return "```\n" + text + "\n```\n\n" }

func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }
