package waits

// Signal wakes all who wait for a change of something that a mutex guards. Its zero value is ready.
type Signal struct{ next chan struct{} }

// Next returns a channel that the next Fire closes. The caller holds the mutex.
func (s *Signal) Next() <-chan struct{} {
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Fire is called with the mutex held.
func (s *Signal) Fire() {
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}
