package link

import (
	"time"

	"deephavengo/engine/fault"
)

var errWaiting = fault.Input("no import server takes the rows: see `dhconfig routing explain`, and the servers' own logs")

// Patiently runs a call that waits for the import servers. If that outlasts the patience, note is told so, and is given
// nil when the call ends.
func Patiently(patience time.Duration, note func(error), call func() error) error {
	noted := make(chan struct{})
	alarm := time.AfterFunc(patience, func() { note(errWaiting); close(noted) })
	err := call()
	if !alarm.Stop() {
		<-noted
		note(nil)
	}
	return err
}
