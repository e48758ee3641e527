package weburl

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/wend/wend/internal/text/ascii"
)

// uts46 is IDNA processing with the options that the standard gives (§3.3).
var uts46 = idna.New(
	idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false), idna.StrictDomainName(false),
	idna.CheckHyphens(false), idna.CheckJoiners(true), idna.VerifyDNSLength(false),
)

// maxUnicodeDomain bounds Punycode's quadratic work. DNS stops at 253 bytes.
const maxUnicodeDomain = 4096

// DomainToASCII returns a host as an http URL would hold it: decoded, in lower
// case and in Punycode, or as a canonical IP address. An error is an [*Error].
func DomainToASCII(domain string) (string, error) {
	if isPlainDomain(domain) {
		return domain, nil
	}
	p := parser{given: domain, in: domain, kind: network}
	ok := p.host(0, len(domain))
	if !ok {
		return "", p.err
	}
	return string(p.out), nil
}

// DomainToUnicode returns a domain with its Punycode labels decoded, for
// display. A domain that is not valid Punycode is returned as it is.
func DomainToUnicode(domain string) string {
	if len(domain) > maxUnicodeDomain || !strings.Contains(strings.ToLower(domain), "xn--") {
		return domain
	}
	decoded, err := uts46.ToUnicode(domain)
	if err != nil {
		return domain
	}
	if back, err := DomainToASCII(decoded); err != nil || !strings.EqualFold(back, domain) {
		return domain
	}
	return decoded
}

func isPlainDomain(s string) bool {
	return s != "" && find(s, 0, notPlainDomain) == len(s) && !endsInNumber(s)
}

// host is the standard's host parser (§3.5), on in[i:end].
func (p *parser) host(i, end int) bool {
	raw := p.in[i:end]
	if strings.HasPrefix(raw, "[") {
		return p.ipv6(raw, i)
	}
	if p.kind == ordinary {
		if n := find(raw, 0, forbiddenInHost); n < len(raw) {
			return p.fail(codeHostCodePoint, i+n)
		}
		p.writeEscaped(i, end, controlSet)
		return true
	}
	if raw == "" {
		return p.fail(codeHostMissing, i)
	}
	domain, ok := mapDomain(Unescape(raw))
	if !ok {
		return p.fail(codeDomainToASCII, i)
	}
	if n := find(domain, 0, forbiddenInDomain); n < len(domain) {
		return p.fail(codeDomainCodePoint, i+max(strings.IndexByte(raw, domain[n]), 0))
	}
	if endsInNumber(domain) {
		return p.ipv4(domain, i)
	}
	if p.kind != file || domain != "localhost" {
		p.write(domain)
	}
	return true
}

func mapDomain(domain string) (string, bool) {
	if ascii.Only(domain) {
		return strings.ToLower(domain), true
	}
	if len(domain) > maxUnicodeDomain || !utf8.ValidString(domain) {
		return "", false
	}
	encoded, err := uts46.ToASCII(domain)
	return encoded, err == nil && encoded != ""
}

// endsInNumber reports whether a lower-case domain must be an IPv4 address.
func endsInNumber(domain string) bool {
	domain = strings.TrimSuffix(domain, ".")
	label := domain[strings.LastIndexByte(domain, '.')+1:]
	if label == "" || !ascii.IsDigit(label[0]) {
		return false
	}
	_, _, ok := ipv4Number(label)
	return ok || strings.Trim(label, "0123456789") == ""
}

// ipv4Number reads a decimal, octal or hexadecimal number, capped at 1<<32.
func ipv4Number(s string) (n uint64, radix byte, ok bool) {
	radix = 10
	switch {
	case s == "":
		return 0, radix, false
	case strings.HasPrefix(s, "0x"):
		s, radix = s[2:], 16
	case len(s) > 1 && s[0] == '0':
		radix = 8
	}
	for i := range len(s) {
		digit := ascii.HexValue(s[i])
		if digit >= radix {
			return 0, radix, false
		}
		n = min(n*uint64(radix)+uint64(digit), 1<<32)
	}
	return n, radix, true
}

func (p *parser) ipv4(domain string, at int) bool {
	domain, dotted := strings.CutSuffix(domain, ".")
	if dotted {
		p.warn(codeIPv4EmptyPart, at)
	}
	if strings.Count(domain, ".") > 3 {
		return p.fail(codeIPv4TooManyParts, at)
	}
	var address uint64
	for bitsLeft, more := 32, true; more; bitsLeft -= 8 {
		var part string
		part, domain, more = strings.Cut(domain, ".")
		n, radix, ok := ipv4Number(part)
		switch {
		case !ok:
			return p.fail(codeIPv4NonNumeric, at)
		case more && n > 255, n >= 1<<bitsLeft:
			return p.fail(codeIPv4OutOfRange, at)
		case n > 255:
			p.warn(codeIPv4OutOfRange, at)
		}
		if radix != 10 {
			p.warn(codeIPv4NonDecimal, at)
		}
		// The last part fills all the bytes that are left.
		if more {
			n <<= bitsLeft - 8
		}
		address |= n
	}
	bytes := [4]byte{byte(address >> 24), byte(address >> 16), byte(address >> 8), byte(address)}
	p.out = netip.AddrFrom4(bytes).AppendTo(p.out)
	return true
}

func (p *parser) ipv6(raw string, at int) bool {
	text, closed := strings.CutSuffix(raw[1:], "]")
	if !closed {
		return p.fail(codeIPv6Unclosed, at+len(raw))
	}
	address, err := netip.ParseAddr(text)
	if err != nil || !address.Is6() || address.Zone() != "" {
		return p.fail(codeIPv6Invalid, at+1)
	}
	p.write("[")
	if address.Is4In6() {
		// netip would end this one in dotted decimal.
		b := address.As4()
		p.write("::ffff:")
		p.out = strconv.AppendUint(p.out, uint64(b[0])<<8|uint64(b[1]), 16)
		p.write(":")
		p.out = strconv.AppendUint(p.out, uint64(b[2])<<8|uint64(b[3]), 16)
	} else {
		p.out = address.AppendTo(p.out)
	}
	p.write("]")
	return true
}
