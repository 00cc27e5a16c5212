package library

import (
	"slices"
	"strings"
	"sync"
)

// staticImports are the classes whose members a script has asked to use without their class.
var staticImports struct {
	sync.Mutex
	classes []string
}

func importing() []signature {
	return []signature{action(fn1("importStatic", "Lets later formulas name a class's members without the class.", func(class string) any {
		class = SimpleName(class)
		if !HasStatics(class) && !slices.ContainsFunc(ConstantNames(), func(name string) bool { return strings.HasPrefix(name, class+".") }) {
			return nil
		}
		staticImports.Lock()
		defer staticImports.Unlock()
		if !slices.Contains(staticImports.classes, class) {
			staticImports.classes = append(staticImports.classes, class)
		}
		return nil
	}))}
}

// imported returns the full name of a member of an imported class, or "".
func imported(member string, exists func(name string) bool) string {
	staticImports.Lock()
	defer staticImports.Unlock()
	for _, class := range staticImports.classes {
		if name := class + "." + member; exists(name) {
			return name
		}
	}
	return ""
}
