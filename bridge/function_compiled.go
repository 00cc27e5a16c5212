package main

import "deephavengo/engine/formula"

func bindCompiled(*formula.Bound, *plan, *opaque, formula.CallSite) error { return nil }
