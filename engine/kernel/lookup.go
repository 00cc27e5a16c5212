package kernel

// Lookup sets the mask where table[codes[i]] is 1, and where the code is null if nullPasses. Entries are 0 or 1,
// or Unknown for a code that the caller has not judged yet. Lookup reports false, leaving the mask unspecified,
// if it meets such a code or one past the table's end.
func Lookup(mask []uint64, codes []int32, table []int8, nullPasses bool) (known bool) {
	mask = mask[:Words(len(codes))]
	from := 0
	if useAVX2 {
		if from, known = lookupAVX2(mask, codes, table, nullPasses); !known {
			return false
		}
	}
	if len(table) == 0 {
		table = []int8{Unknown}
	}
	var seen int8
	forNull := int8(bit(nullPasses))
	for ; from < len(codes); from += 64 {
		var word uint64
		block := codes[from:min(from+64, len(codes))]
		for i := len(block) - 1; i >= 0; i-- {
			null := block[i] >> 31 // a mask, since a branch on nulls would mispredict
			code := uint(block[i] &^ null)
			if code >= uint(len(table)) {
				return false
			}
			entry := table[code]&^int8(null) | forNull&int8(null)
			seen |= entry
			word = word<<1 | uint64(entry&1)
		}
		mask[from/64] = word
	}
	return seen >= 0
}

// Unknown marks an entry of Lookup's table that is yet to be computed.
const Unknown int8 = -1
