package dis

import "testing"

func TestAServerThatStoodStillDoubtsWhatItHeard(t *testing.T) {
	for _, stoodStill := range []bool{false, true} {
		h := new(hearsay)
		if h.hear(nil); stoodStill {
			h.listened = h.listened.Add(-2 * longestPause)
		}
		_, before := h.of("N", "T")
		goesOn := h.pulse()
		h.hangUp()
		if _, after := h.of("N", "T"); before == stoodStill || goesOn == stoodStill || after == stoodStill {
			t.Error(stoodStill, before, goesOn, after)
		}
	}
}
