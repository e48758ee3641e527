package digest

import "strings"

// An offer is a challenge of any scheme. The scheme and the names of its
// parameters are in lower case.
type offer struct {
	scheme string
	params map[string]string
}

// parseOffers reads challenges, of which a field may hold several (RFC 9110,
// section 11.6.1). A word starts a new one unless an equals sign follows it.
func parseOffers(fields []string) (offers []offer) {
	for _, rest := range fields {
		for {
			var word string
			word, rest = cutAtAny(strings.TrimLeft(rest, ", \t="), ", \t=")
			if word == "" {
				break
			}
			word = strings.ToLower(word)
			after, isParam := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "=")
			if !isParam || len(offers) == 0 {
				offers = append(offers, offer{word, map[string]string{}})
				continue
			}
			offers[len(offers)-1].params[word], rest = cutValue(strings.TrimLeft(after, " \t"))
		}
	}
	return offers
}

func cutAtAny(text, separators string) (before, rest string) {
	if i := strings.IndexAny(text, separators); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// cutValue returns a copy of the token or quoted string that text starts with.
func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		value, rest = cutAtAny(text, ", \t")
		return strings.Clone(value), rest
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return unquoted.String(), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}
