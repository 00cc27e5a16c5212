package tailer

import "bytes"

// recordEnd returns the length of the first whole record, or 0. A line break inside a quoted cell does not end one, and
// only a cell's first quote opens it.
func recordEnd(text []byte) int {
	for at, fresh := 0, true; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n':
			return at + 1
		case c == '"' && fresh:
			for doubled := true; doubled; {
				length := bytes.IndexByte(text[at+1:], '"')
				if length < 0 {
					return 0
				}
				at += length + 1
				if doubled = at+1 < len(text) && text[at+1] == '"'; doubled {
					at++
				}
			}
			fresh = false
		default:
			fresh = c == ',' || fresh && (c == ' ' || c == '\t')
		}
	}
	return 0
}

// recordsEnd returns the length of the whole records that text starts with.
func recordsEnd(text []byte) (end int) {
	for {
		plain := text[end:]
		if quote := bytes.IndexByte(plain, '"'); quote >= 0 {
			plain = plain[:quote]
		}
		end += bytes.LastIndexByte(plain, '\n') + 1
		length := recordEnd(text[end:])
		if length == 0 {
			return end
		}
		end += length
	}
}
