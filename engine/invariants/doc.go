// Package invariants switches on costly checks, which compile to nothing in an ordinary build.
package invariants
