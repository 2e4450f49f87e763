// Package tests holds the tests that run whole jobs as a user would: installed
// commands and plugins, and separately built programs.
package tests
