package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/gomca/gomca/mca"
	_ "github.com/gomca/gomca/mca/errkey" // defines them
)

// listErrors prints the error catalogue.
func listErrors(out io.Writer, f format) error {
	type entry struct {
		Key   mca.Key `json:"key"`
		Class string  `json:"class"`
		Text  string  `json:"text"`
	}
	var entries []entry
	for _, e := range mca.Catalogue() {
		entries = append(entries, entry{e.Key, e.Class.Error(), e.Generic})
	}
	if f == formatJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(map[string][]entry{"catalogue": entries})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, e := range entries {
		fmt.Fprintf(table, choose(f == formatParsable, "error:%s:%s:%s\n", "%s\t%s\t%s\n"), e.Key, e.Class, e.Text)
	}
	return table.Flush()
}
