package mem

var orphaned = make(chan struct{}, 1)

// Orphan reports that values which stand for another runtime's memory may have become garbage.
func Orphan() {
	select {
	case orphaned <- struct{}{}:
	default:
	}
}

// Orphaned yields after calls of Orphan, for the one goroutine that collects such values.
func Orphaned() <-chan struct{} { return orphaned }
