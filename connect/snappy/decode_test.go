package snappy

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

// repetitive makes bytes with copies of all distances and lengths.
func repetitive(random *rand.Rand, size int) (plain []byte) {
	for len(plain) < size {
		for range 1 + random.IntN(1<<random.IntN(8)) {
			plain = append(plain, byte(random.Uint32()))
		}
		distance := 1 + random.IntN(min(len(plain), 1<<random.IntN(18)))
		for range random.IntN(1 << random.IntN(8)) {
			plain = append(plain, plain[len(plain)-distance])
		}
	}
	return plain
}

func TestBlocksReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		plain := repetitive(random, random.IntN(1<<(round%19)))
		for _, packed := range [][]byte{Encode(nil, plain), s2.EncodeSnappyBetter(nil, plain)} {
			if got, err := Decode(make([]byte, len(plain)), packed); err != nil || !bytes.Equal(got, plain) {
				t.Fatalf("round %d: %v", round, err)
			}
		}
	}
}

func TestNoiseIsStoredAsItIs(t *testing.T) {
	plain := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(plain)
	packed := Encode(nil, plain)
	if got, err := s2.Decode(nil, packed); err != nil || !bytes.Equal(got, plain) || !bytes.HasSuffix(packed, plain) {
		t.Fatal(err)
	}
}

// check wants no write past the block, and the library's result. That also takes blocks of its own wider format.
func check(t *testing.T, packed []byte) {
	const room, fence = 1 << 13, 0xA5
	dst := bytes.Repeat([]byte{fence}, 2*room)
	got, err := Decode(dst[:room], packed)
	size, _ := s2.DecodedLen(packed)
	if rest := dst[min(size, room):]; bytes.Count(rest, []byte{fence}) != len(rest) {
		t.Fatalf("%x wrote past its end", packed)
	}
	if err != nil || len(got) == 0 {
		return
	}
	if want, err := s2.Decode(nil, packed); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%x gave %x, want %x, %v", packed, got, want, err)
	}
}

func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		packed := s2.EncodeSnappyBetter(nil, repetitive(random, 1000))
		cut := packed[:random.IntN(len(packed))]
		if _, err := Decode(make([]byte, 2000), cut); err == nil {
			t.Fatalf("%x is cut short, and was taken", cut)
		}
		packed[random.IntN(len(packed))] = byte(random.Uint32())
		check(t, packed)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(s2.EncodeSnappyBetter(nil, repetitive(rand.New(rand.NewPCG(5, 6)), 1000)))
	f.Fuzz(check)
}
