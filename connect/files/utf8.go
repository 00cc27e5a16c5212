package files

import (
	"unicode/utf8"

	"deephavengo/engine/exec"
)

// FindInvalid returns the position of the first byte that is not UTF-8, or -1.
func FindInvalid(ctx *exec.Context, text string) (int, error) {
	boundary := func(step int) int {
		at := min(step*stepBytes, len(text))
		for end := min(at+utf8.UTFMax, len(text)); at > 0 && at < end && !utf8.RuneStart(text[at]); {
			at++
		}
		return at
	}
	valid := make([]bool, len(text)/stepBytes+1)
	err := exec.For(ctx, len(valid), func(_ *exec.Context, _, step int) error {
		valid[step] = utf8.ValidString(text[boundary(step):boundary(step+1)])
		return nil
	})
	for step := 0; step < len(valid) && err == nil; step++ {
		for at := boundary(step); !valid[step] && at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			if r == utf8.RuneError && size == 1 {
				return at, nil
			}
			at += size
		}
	}
	return -1, err
}
