package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// Codes is a set of status codes. It is empty when zero.
type Codes struct {
	ranges [][2]int
}

var codeRange = patterns.Lazy(`^(\d{2,3})(?:(?:-|\.\.=?)(\d{2,3}))?$`)

// ParseCodes reads a list such as "403,429", "500-504" or "5xx".
func ParseCodes(list string) (c Codes, err error) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		spelled := item
		if class, ok := strings.CutSuffix(strings.ToLower(item), "xx"); ok {
			spelled = class + "00-" + class + "99"
		}
		var low, high int
		if m := codeRange().FindStringSubmatch(spelled); m != nil {
			low, _ = strconv.Atoi(m[1])
			high = low
			if m[2] != "" {
				high, _ = strconv.Atoi(m[2])
			}
		}
		if low == 0 || high < low {
			return Codes{}, fmt.Errorf("%q is not a status code like 403, or a range like 500-504 or 5xx", item)
		}
		c.ranges = append(c.ranges, [2]int{low, high})
	}
	return c, nil
}

func (c Codes) has(code int) bool {
	return slices.ContainsFunc(c.ranges, func(r [2]int) bool { return r[0] <= code && code <= r[1] })
}
