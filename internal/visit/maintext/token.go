package maintext

const (
	minHexToken    = 16
	minBase64Token = 20
)

// The classes of the bytes that tokens are made of.
const (
	classDigit = 1 << iota
	classLower
	classUpper
	classSign
	classNotHex
	classLetter = classLower | classUpper
)

var classes = func() (table [256]uint8) {
	for c := range byte(10) {
		table['0'+c] = classDigit
	}
	for c := range byte(26) {
		table['a'+c], table['A'+c] = classLower, classUpper
		if c >= 6 {
			table['a'+c] |= classNotHex
			table['A'+c] |= classNotHex
		}
	}
	table['-'] = classSign
	for _, c := range "_+/" {
		table[c] = classSign | classNotHex
	}
	return table
}()

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func digitsEnd(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// tokenAround returns the run of base64's characters, of either alphabet, around
// an offset.
func tokenAround(text []byte, i int) (start, end int) {
	start = i
	for start > 0 && classes[text[start-1]] != 0 {
		start--
	}
	return start, tokenEnd(text, i)
}

func tokenEnd(text []byte, i int) int {
	for i < len(text) && classes[text[i]] != 0 {
		i++
	}
	return i
}

// isRandom reports a token that ends in a long run of hex, as a UUID does, or that
// changes between digits, small letters and capitals more often than names do.
func isRandom(token []byte) bool {
	if len(token) < minHexToken {
		return false
	}
	var all, previous, inHex uint8
	changes, hexSize := 0, 0
	for _, c := range token {
		class := classes[c]
		inHex |= class
		if class&classNotHex != 0 {
			inHex, hexSize = 0, 0
		} else if class != classSign {
			hexSize++
		}
		class &^= classNotHex
		all |= class
		// A capital before small letters is how any word may start.
		if previous != 0 && class != previous && (class|previous)&classSign == 0 && (previous != classUpper || class != classLower) {
			changes++
		}
		previous = class
	}
	if hexSize >= minHexToken && inHex&classDigit != 0 && inHex&classLetter != 0 {
		return true
	}
	return len(token) >= minBase64Token && all&classDigit != 0 && changes*4 >= len(token)
}
