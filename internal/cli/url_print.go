package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/cli/urllist"
	"github.com/wend/wend/internal/explain/urlpart"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// print writes the result for an entry of a file, or of the arguments if file is "".
func (r *urlRun) print(file string, result urlResult) error {
	if err := r.reportProblems(file, result); err != nil {
		return err
	}
	switch {
	case r.flags.json:
		return r.printJSON(newURLRecord(result, r.flags.showPasswords))
	case result.Fault != nil:
		return nil
	case r.flags.get != "":
		r.line = r.template.Append(r.line[:0], result.url, result.Input)
	default:
		r.line = append(r.line[:0], result.url.String()...)
	}
	r.line = append(r.line, '\n')
	_, err := r.out.Write(r.line)
	return err
}

// reportProblems reports a result's fault, or else its warnings, on standard error.
func (r *urlRun) reportProblems(file string, result urlResult) error {
	var messages []string
	switch {
	case result.Fault != nil && result.Fault.Code == urllist.NotALink:
	case result.Fault != nil:
		r.failed = true
		messages = append(messages, describeFault(result.Fault))
	case !r.flags.quiet && !r.flags.json:
		for _, w := range result.warnings {
			messages = append(messages, "warning: "+w.Message+" ["+w.Code+"]")
		}
	}
	if messages == nil {
		return nil
	}
	var subject string
	if file != "" {
		subject = fmt.Sprintf("%s, line %d: ", file, result.Line)
	}
	if quoted := quoteInput(result.Input); result.Input != "" && !strings.Contains(messages[0], quoted) {
		subject += quoted + ": "
	}
	// Where both streams go to one place, they stay in order.
	err := r.out.Flush()
	for _, message := range messages {
		r.warnf("%s%s", subject, shortenMessage(message))
	}
	return err
}

func describeFault(f *urllist.Fault) string {
	text := f.Message + " [" + f.Code + "]"
	if f.Code == "missing-scheme-non-relative-URL" {
		text += "; start it with one such as https://, or give --base"
	}
	return text
}

func quoteInput(input string) string { return strconv.Quote(shortenTo(redactInput(input), 100)) }

func shortenMessage(s string) string { return shortenTo(s, 1000) }

// shortenTo cuts out the middle of a long text.
func shortenTo(s string, length int) string {
	if len(s) <= length {
		return s
	}
	return strings.ToValidUTF8(s[:length*3/4]+"..."+s[len(s)-length/4:], "")
}

// redactInput masks passwords in a URL, or in the fields of a gopher item.
func redactInput(input string) string {
	if !strings.ContainsAny(input, "\t\n") {
		return weburl.Redact(input)
	}
	if u, _ := weburl.Parse(input); u.Password() != "" {
		return weburl.Redact(input)
	}
	fields := strings.FieldsFunc(input, func(r rune) bool { return r == '\t' || r == '\n' })
	// A selector "ftp:host@/path" only looks as if it held one.
	var replacements []string
	for _, field := range fields {
		if strings.Contains(field, "://") {
			replacements = append(replacements, field, weburl.Redact(field))
		}
	}
	return strings.NewReplacer(replacements...).Replace(input)
}

// redactURL also masks a password in a URL that u wraps, as "jdbc:" does.
func redactURL(u weburl.URL) weburl.URL {
	if !strings.Contains(u.String(), "@") {
		return u
	}
	masked, err := weburl.Parse(weburl.Redact(u.String()))
	if err != nil {
		return u.WithoutPassword()
	}
	return masked
}

func (r *urlRun) compare(first, second string) error {
	var normalized [2]weburl.URL
	for i, arg := range []string{first, second} {
		result := r.editor.process(urllist.Argument(arg))
		report := r.reportProblems
		if result.Fault != nil {
			report = r.print
		}
		if err := report("", result); err != nil {
			return err
		}
		normalized[i] = scheme.Normalize(result.url)
	}
	if r.failed {
		return nil
	}
	r.failed = normalized[0] != normalized[1]
	if r.flags.json {
		return r.printJSON(map[string]bool{"equal": !r.failed})
	}
	verdict := "equal\n"
	if r.failed {
		verdict = "different\n"
	}
	_, err := r.out.WriteString(verdict)
	return err
}

func (r *urlRun) printJSON(record any) error {
	line := bytes.NewBuffer(r.line[:0])
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	r.line = line.Bytes()
	// JSON lets through some characters that act on a terminal. Those beyond
	// ASCII have the same escape in JSON as in safetext.
	if slices.Max(r.line) > '~' {
		r.line = []byte(safetext.Lines(strings.ReplaceAll(line.String(), "\x7f", `\u007f`)))
	}
	_, err := r.out.Write(r.line)
	return err
}

// A urlRecord is a line of --json.
type urlRecord struct {
	Input      string         `json:"input"`
	URL        string         `json:"url,omitzero"`
	Normalized string         `json:"normalized,omitzero"`
	Scheme     string         `json:"scheme,omitzero"`
	User       string         `json:"user,omitzero"`
	Password   string         `json:"password,omitzero"`
	Host       string         `json:"host,omitzero"`
	Port       *int           `json:"port,omitzero"`
	Path       string         `json:"path,omitzero"`
	Query      *string        `json:"query,omitzero"`
	Fragment   *string        `json:"fragment,omitzero"`
	Fields     map[string]any `json:"fields,omitempty"`
	Warnings   []urlNotice    `json:"warnings,omitzero"`
	Error      urlNotice      `json:"error,omitzero"`
}

type urlNotice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func newURLRecord(result urlResult, showPasswords bool) urlRecord {
	mask := redactInput
	if showPasswords {
		mask = func(s string) string { return s }
	}
	record := urlRecord{Input: escapeNonUTF8(mask(result.Input))}
	if result.Fault != nil {
		record.Error = urlNotice(*result.Fault)
		return record
	}
	u := result.url
	if !showPasswords {
		u = redactURL(u)
	}
	record.URL, record.Normalized = u.String(), scheme.Normalize(u).String()
	record.Scheme = u.Scheme()
	record.User = u.Username()
	record.Host = u.Hostname()
	record.Path = u.Path()
	if showPasswords {
		record.Password = u.Password()
	}
	if _, written := u.Port(); written || scheme.Port(u) != 0 {
		record.Port = new(scheme.Port(u))
	}
	if u.HasQuery() {
		record.Query = new(u.Query())
	}
	if u.HasFragment() {
		record.Fragment = new(u.Fragment())
	}
	record.Fields = map[string]any{}
	for _, f := range urlpart.Fields(u) {
		if f.Name == "equivalent" {
			f.Value = mask(f.String())
		}
		record.Fields[f.Name] = fieldForJSON(f.Value)
	}
	for _, w := range result.warnings {
		record.Warnings = append(record.Warnings, urlNotice(w))
	}
	return record
}

func fieldForJSON(value any) any {
	switch v := value.(type) {
	case string:
		return escapeNonUTF8(v)
	case []string:
		for i := range v {
			v[i] = escapeNonUTF8(v[i])
		}
	case map[string]string:
		for name := range v {
			v[name] = escapeNonUTF8(v[name])
		}
	}
	return value
}

// escapeNonUTF8 percent-encodes the bytes that JSON would lose.
func escapeNonUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		if c == utf8.RuneError && size == 1 {
			b.WriteString(weburl.Escape(s[:1]))
		} else {
			b.WriteRune(c)
		}
		s = s[size:]
	}
	return b.String()
}
