package files

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"deephavengo/engine/fault"
)

// webNames has the encodings that Python spells otherwise, without their hyphens and underscores.
var webNames = map[string]string{
	"utf8sig": "utf-8", "utf16le": "utf-16le", "utf16be": "utf-16be", "macroman": "macintosh", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
}

// decode converts to UTF-8. With marksFaults, a replacement character in the result stands for bytes that are no text.
func decode(input *bufio.Reader, name string) (_ io.Reader, marksFaults bool, _ error) {
	var decoder transform.Transformer = transform.Nop
	if first, _ := input.Peek(1); name == "" && (len(first) == 0 || first[0] < 0xFE) {
		return input, false, nil
	} else if name != "" {
		bare := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
		encoding, err := htmlindex.Get(name)
		for _, spelling := range []string{strings.ReplaceAll(name, "_", "-"), cmp.Or(webNames[bare], bare)} {
			if err != nil {
				encoding, err = htmlindex.Get(spelling)
			}
		}
		if err != nil {
			return nil, false, fault.Input(`the encoding %q is not one such as "windows-1252" or "shift_jis"; pass open(path, encoding=%[1]q, newline="") instead`, name)
		}
		if encoding != unicode.UTF8 { // whose decoder would replace wrong bytes silently
			decoder, marksFaults = encoding.NewDecoder(), !strings.HasPrefix(bare, "utf")
		}
	}
	return transform.NewReader(input, unicode.BOMOverride(decoder)), marksFaults, nil
}
