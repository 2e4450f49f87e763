// Package release holds today's tree to what users built and wrote with 0.1.0. Its
// tests take that release from the repository's history.
package release
