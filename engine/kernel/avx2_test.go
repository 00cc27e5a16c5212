//go:build goexperiment.simd && amd64

package kernel

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// An AVX-512 instruction runs on some machines and kills the process on others. In 64-bit code the first byte
// 0x62 means just that, and the instructions on mask registers are the only others.
var avx512 = regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(62 .*|[0-9a-f ]+\t.*%k[0-7].*)$`)

// An SSE instruction that runs while the upper halves are in use stalls Intel's cores.
var sseAmidAVX = regexp.MustCompile(`%ymm.*\n(?:.*\t.*\t(?:[^v].*|v[^z].*)\n)*?.*\t.*\t([^v].*%xmm.*)`)

func TestInstructionsAreAVX2(t *testing.T) {
	if _, err := exec.LookPath("objdump"); err != nil {
		t.Skip("needs objdump from binutils")
	}
	for _, pkg := range []string{".", "./vmath"} {
		binary := filepath.Join(t.TempDir(), "test")
		if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, pkg).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		listing, err := exec.CommandContext(t.Context(), "objdump", "-d", "--insn-width=16", binary).Output()
		if err != nil {
			t.Fatal(err)
		}
		vectorised := 0
		for function := range strings.SplitSeq(string(listing), "\n\n") {
			name, _, _ := strings.Cut(function, "\n")
			if !strings.Contains(name, "deephavengo/") && !strings.Contains(name, "archsimd.") {
				continue
			}
			if strings.Contains(function, "%ymm") {
				vectorised++
			}
			if found := avx512.FindString(function); found != "" {
				t.Errorf("%s needs AVX-512:\n%s", name, found)
			}
			if found := sseAmidAVX.FindStringSubmatch(function); found != nil {
				t.Errorf("%s mixes SSE with AVX: %s", name, found[1])
			}
		}
		if vectorised == 0 {
			t.Errorf("%s: the listing shows no vector code", pkg)
		}
	}
}
