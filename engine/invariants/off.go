//go:build !invariants

// Package invariants switches on costly checks, which compile to nothing in an ordinary build.
package invariants

// Enabled is true in a build with the tag "invariants".
const Enabled = false
