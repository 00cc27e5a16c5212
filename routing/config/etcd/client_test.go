package etcd

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseAddress(t *testing.T) {
	t.Setenv("DH_ETCD_USER", "")
	t.Setenv("DH_ETCD_PASSWORD", "from the environment")
	for text, want := range map[string]string{
		"etcd://a:1":                    "http://a:1/deephaven_go :from the environment",
		"etcd://me:p%2Fw@a:1,[::1]:2/x": "http://a:1,http://[::1]:2/x me:p/w",
		"etcds://a:1/x/y/?cache=c":      "https://a:1/x/y :",
		"etcd://me:secret@a":            "an etcd address is",
		"etcd://me:secret%zz@a:1":       "an etcd address is",
		"etcd://me:1/secret@a:1":        "as %2F",
		"etcd:/me:secret@a:1":           "an etcd address is",
		"http://a:1":                    "an etcd address is",
		"etcd://a:1?ca=file":            "write etcds://",
		"etcds://a:1?ca=/absent":        "cannot load",
		"etcd://a:1?colour=red":         "the options",
	} {
		a, err := ParseAddress(text)
		got := fmt.Sprintf("%s %s:%s", a, a.client.Username, a.client.Password)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s gave %s", text, got)
		}
	}
}
