// Package profile sums up the reports of a job's ranks, finds what matters in
// them, and writes that as JSON or as a page.
package profile

import (
	"encoding/json"
	"io"
	"time"
)

// Version is that of the JSON. It changes only if a field goes, or changes its meaning.
const Version = 1

// Profile is where a job's time went. A time is in seconds.
type Profile struct {
	Version  int       `json:"version"`
	Command  string    `json:"command"`
	Began    time.Time `json:"began"`
	Seconds  float64   `json:"seconds"`           // of the rank that ran longest after Init
	Failure  string    `json:"failure,omitempty"` // mcarun's message
	Notes    []string  `json:"notes"`             // on how far to trust the figures
	Findings []Finding `json:"findings"`
	Total    Times     `json:"total"`
	Ranks    []Rank    `json:"ranks"`
	Calls    []Call    `json:"calls"`
	Sites    []Call    `json:"sites"`
	Traffic  []Link    `json:"traffic"`
	Sizes    []Size    `json:"sizes"`
}

// Times divide the time from Init to Finalize.
type Times struct {
	Computing     float64 `json:"computing"`     // outside any call
	Communicating float64 `json:"communicating"` // in a call, and not waiting
	Waiting       float64 `json:"waiting"`
}

// Sum is the whole time.
func (t Times) Sum() float64 { return t.Computing + t.Communicating + t.Waiting }

// Rank is one rank's times.
type Rank struct {
	Rank int    `json:"rank"`
	Host string `json:"host"`
	Times
	Finalized bool `json:"finalized"`
}

// Call sums up the calls of a function over all ranks: those from one site, or all of them.
type Call struct {
	Call    string  `json:"call"`
	Site    string  `json:"site,omitempty"`
	Count   int64   `json:"count"`
	Seconds float64 `json:"seconds"`
	Longest float64 `json:"longest"`
	Bytes   int64   `json:"bytes"`
	// Least and Most are among the ranks that have made the call.
	Least RankTime `json:"least"`
	Most  RankTime `json:"most"`
}

// RankTime is a rank's part of a time.
type RankTime struct {
	Rank    int     `json:"rank"`
	Seconds float64 `json:"seconds"`
}

// Link is the messages and one-sided accesses that one rank has aimed at another.
type Link struct {
	From     int   `json:"from"`
	To       int   `json:"to"`
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
}

// Size counts the messages of at least From bytes, and fewer than Below.
type Size struct {
	From     uint64 `json:"from"`
	Below    uint64 `json:"below"`
	Messages int64  `json:"messages"`
}

// WriteJSON writes the profile for programs.
func (p *Profile) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(p)
}
