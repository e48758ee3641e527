package urlpart

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

const settableParts = "scheme, user, password, host, port, path, query, fragment"

// An Edit is a set of new values for parts. The zero value changes nothing.
//
// The order in which they were given does not matter: the common parts are set
// first, and then all the fields at once, since a view may need several to be
// valid.
type Edit struct {
	parts  map[string]string
	fields []fieldValue
}

type fieldValue struct {
	fieldName
	value string
}

// Set adds an assignment, PART=VALUE. An empty value removes the part. A common
// part is given as it is written in a URL, and a field as plain text.
func (e *Edit) Set(assignment string) error {
	name, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%q is not PART=VALUE", assignment)
	}
	if slices.Contains(strings.Split(settableParts, ", "), name) {
		if e.parts == nil {
			e.parts = map[string]string{}
		}
		if address, err := netip.ParseAddr(value); name == "host" && err == nil && address.Is6() {
			value = "[" + value + "]"
		}
		e.parts[name] = value
		return checkPart(name, value)
	}
	field, blank, err := parseFieldName(name, settableParts)
	if err != nil {
		return err
	}
	if blank.isKeyed() && field.key == "" {
		return fmt.Errorf("%s is set one name at a time, as %[1]s.NAME=VALUE", name)
	}
	e.fields = append(e.fields, fieldValue{field, value})
	return blank.set(field.key, value)
}

// checkPart refuses the values that the standard's setters would cut short.
func checkPart(name, value string) error {
	switch name {
	case "scheme":
		if u, err := weburl.Parse(strings.TrimSuffix(value, ":") + "://host"); err != nil || u.Hostname() != "host" {
			return fmt.Errorf(`%q is not a scheme, which is a name such as "https"`, value)
		}
	case "host":
		if strings.ContainsAny(value, `/\?#@`) {
			return fmt.Errorf("%q is not a host: set the other parts separately", weburl.Redact(value))
		}
		if colon := strings.LastIndexByte(value, ':'); colon > strings.LastIndexByte(value, ']') {
			return checkPart("port", value[colon+1:])
		}
	case "port":
		if _, err := strconv.ParseUint(cmp.Or(value, "0"), 10, 16); err != nil {
			return fmt.Errorf("the port %q is not a number from 0 to 65535", value)
		}
	}
	return nil
}

// IsZero reports whether e changes nothing.
func (e *Edit) IsZero() bool { return e.parts == nil && e.fields == nil }

// HasScheme reports whether e sets the scheme, which [Edit.Build] needs.
func (e *Edit) HasScheme() bool { return e.parts["scheme"] != "" }

// Build makes a URL from the parts alone.
func (e *Edit) Build() (weburl.URL, error) {
	name := strings.ToLower(strings.TrimSuffix(e.parts["scheme"], ":"))
	rest := Edit{maps.Clone(e.parts), e.fields}
	start := name + "://" + e.parts["host"]
	switch path := e.parts["path"]; {
	case e.parts["host"] != "":
	case name == "file" || name == "ldap":
		start = name + ":///"
	case scheme.DefaultPort(name) != 0 && name != "news":
		return weburl.URL{}, fmt.Errorf("%s needs a host", name)
	case strings.HasPrefix(path, "/"):
		start = name + ":/"
	default:
		// No setter reaches an opaque path.
		start = name + ":" + strings.NewReplacer("?", "%3F", "#", "%23", " ", "%20").Replace(path)
		delete(rest.parts, "path")
	}
	u, err := weburl.Parse(start)
	if err != nil {
		return u, err
	}
	return rest.apply(u, true)
}

// Apply returns u edited. It leaves the fields of other schemes aside, so that
// one edit serves a mixed list.
func (e *Edit) Apply(u weburl.URL) (weburl.URL, error) {
	if e.IsZero() {
		return u, nil
	}
	return e.apply(u, false)
}

// setters starts with the host, because a port and credentials need one.
var setters = []struct {
	part string
	set  func(weburl.URL, string) (weburl.URL, error)
}{
	{"host", weburl.URL.WithHost},
	{"port", weburl.URL.WithPort},
	{"user", weburl.URL.WithUsername},
	{"password", weburl.URL.WithPassword},
	{"path", weburl.URL.WithPath},
	{"query", func(u weburl.URL, s string) (weburl.URL, error) { return u.WithQuery(s), nil }},
	{"fragment", func(u weburl.URL, s string) (weburl.URL, error) { return u.WithFragment(s), nil }},
}

func (e *Edit) apply(u weburl.URL, building bool) (_ weburl.URL, err error) {
	// A file URL needs a host before it can change its scheme, and another URL
	// needs to change before it can lose its host, so a failure is tried again.
	newScheme := cmp.Or(e.parts["scheme"], u.Scheme())
	u, _ = u.WithScheme(newScheme)
	for _, s := range setters {
		// Removing what a URL cannot have is no error.
		if value, ok := e.parts[s.part]; ok && (value != "" || u.Host() != "" || !isServerPart(s.part)) {
			if u, err = s.set(u, value); err != nil {
				return u, err
			}
		}
	}
	if u, err = u.WithScheme(newScheme); err != nil {
		return u, err
	}
	return e.applyFields(u, building)
}

func isServerPart(part string) bool { return part != "path" && part != "query" && part != "fragment" }

func (e *Edit) applyFields(u weburl.URL, building bool) (weburl.URL, error) {
	var b binding
	for _, f := range e.fields {
		if !f.appliesTo(u.Scheme()) {
			if building {
				return u, fmt.Errorf("%s has none of the fields of %s", u.Scheme(), f.scheme)
			}
			continue
		}
		var err error
		if b.view == nil {
			b, err = bindURL(u)
		}
		if err == nil {
			err = b.slots[f.index].set(f.key, f.value)
		}
		if err != nil {
			return u, err
		}
	}
	if b.view == nil {
		return u, nil
	}
	v, err := b.view.URL()
	if err != nil {
		return u, err
	}
	if v.Scheme() != u.Scheme() {
		return u, errors.New("a mid URL has a message_id, and a cid URL has none")
	}
	if v.Host() == "" && u.Host() != "" {
		return u, fmt.Errorf("%s has no host", u.Scheme())
	}
	return copyFragmentAndCredentials(u, v)
}

// bindURL binds u's view. A URL that names no more than a server gets a blank
// one, where reading would fail for want of a field or fill in a default.
func bindURL(u weburl.URL) (binding, error) {
	if strings.Trim(u.RequestTarget(), "/") != "" || u.Scheme() == "finger" || u.Scheme() == "file" {
		view, err := scheme.Read(u)
		return bind(view), err
	}
	b := bind(blankView(u.Scheme()))
	if b.host != nil {
		*b.host = weburl.Unescape(u.Hostname())
		*b.port, _ = u.Port()
	}
	return b, nil
}

// copyFragmentAndCredentials copies u's fragment and credentials to v, which was built from
// a view that may lack them.
func copyFragmentAndCredentials(u, v weburl.URL) (_ weburl.URL, err error) {
	if u.HasFragment() {
		v = v.WithFragment("#" + u.Fragment())
	}
	// In finger the user is a field.
	if u.WithoutCredentials() == u || u.Scheme() == "finger" {
		return v, nil
	}
	if v, err = v.WithUsername(u.Username()); err != nil {
		return u, err
	}
	return v.WithPassword(u.Password())
}
