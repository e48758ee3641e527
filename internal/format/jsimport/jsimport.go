// Package jsimport finds the modules that JavaScript imports by a URL that is
// written out: in a script, in a page's own scripts, and in its import maps.
package jsimport

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
	"golang.org/x/net/html"

	"github.com/wend/wend/internal/format"
)

// An Import is a module's URL, and the range between its quotation marks.
type Import struct {
	Ref        string
	Start, End int
}

// In returns the imports of a script or a web page, in order.
func In(content []byte, mediaType string) []Import {
	switch {
	case format.Canonical(mediaType) == format.JavaScript:
		return inScript(nil, content, 0)
	case format.Is(mediaType, format.WebPage) && mayHaveModules(content):
		return inPage(content)
	}
	return nil
}

func mayHaveModules(page []byte) bool {
	return bytes.Contains(page, []byte("importmap")) || bytes.Contains(page, []byte("import(")) || hasModuleType(page)
}

// hasModuleType spares a page that only speaks of modules a second reading.
func hasModuleType(page []byte) bool {
	for {
		before, after, found := bytes.Cut(page, []byte("module"))
		if !found {
			return false
		}
		before = bytes.TrimRight(before, "\"' =")
		if bytes.EqualFold(before[max(len(before)-len("type"), 0):], []byte("type")) {
			return true
		}
		page = after
	}
}

// mapped matches the value of an entry in an import map.
var mapped = regexp.MustCompile(`:\s*("[^"\\]*(?:\\.[^"\\]*)*")`)

func inPage(page []byte) (found []Import) {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	var inside bool
	var kind string // the type of the script
	for at := 0; ; {
		token := tokens.Next()
		size := len(tokens.Raw())
		switch text := page[at : at+size]; {
		case token == html.ErrorToken:
			return found
		case token == html.TextToken && inside && kind == "importmap":
			for _, m := range mapped.FindAllSubmatchIndex(text, -1) {
				found = appendImport(found, text[m[2]:m[3]], at+m[2])
			}
		case token == html.TextToken && inside && (kind == "" || kind == "module" || strings.HasSuffix(kind, "script")):
			found = inScript(found, text, at)
		case token == html.StartTagToken:
			kind, inside = scriptType(tokens)
		default:
			inside = false
		}
		at += size
	}
}

func scriptType(tag *html.Tokenizer) (kind string, isScript bool) {
	name, more := tag.TagName()
	for isScript = string(name) == "script"; isScript && more; {
		var key, value []byte
		key, value, more = tag.TagAttr()
		if string(key) == "type" {
			return strings.ToLower(strings.TrimSpace(string(value))), true
		}
	}
	return "", isScript
}

// inScript reads tokens and builds no tree, so new syntax does not stop it. A string
// can follow "from" or "import" only where a module is named.
func inScript(found []Import, code []byte, offset int) []Import {
	if !bytes.Contains(code, []byte("import")) && !bytes.Contains(code, []byte("export")) {
		return found
	}
	if bytes.HasPrefix(code, []byte("#!")) {
		_, rest, _ := bytes.Cut(code, []byte("\n"))
		code, offset = rest, offset+len(code)-len(rest)
	}
	input := parse.NewInputBytes(slices.Clip(code)) // or it would write behind the end
	lexer := js.NewLexer(input)
	var last [3]js.TokenType // the newest first
	var conditions []bool    // for each open parenthesis, whether a statement follows it
	var afterCondition bool
	var called []Import // by import(), if nothing is added to the string
	for {
		token, text := lexer.Next()
		if (token == js.DivToken || token == js.DivEqToken) && (afterCondition || !endsValue(last[0])) {
			token, text = lexer.RegExp()
		}
		switch token {
		case js.ErrorToken:
			return found
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		}
		if token == js.CloseParenToken || token == js.CommaToken {
			found = append(found, called...)
		}
		called, afterCondition = nil, false
		switch at := offset + input.Offset() - len(text); {
		case token == js.OpenParenToken:
			conditions = append(conditions, last[0] == js.IfToken || last[0] == js.WhileToken || last[0] == js.ForToken)
		case token == js.CloseParenToken && len(conditions) > 0:
			afterCondition, conditions = conditions[len(conditions)-1], conditions[:len(conditions)-1]
		case token == js.StringToken && (last[0] == js.FromToken || last[0] == js.ImportToken) && last[1] != js.DotToken:
			found = appendImport(found, text, at)
		case (token == js.StringToken || token == js.TemplateToken) && last[0] == js.OpenParenToken && last[1] == js.ImportToken && last[2] != js.DotToken:
			called = appendImport(nil, text, at)
		}
		last = [3]js.TokenType{token, last[0], last[1]}
	}
}

// endsValue reports whether a slash after a token divides, and begins no regular expression.
func endsValue(token js.TokenType) bool {
	switch token {
	case js.CloseParenToken, js.CloseBracketToken, js.IncrToken, js.DecrToken, js.StringToken, js.TemplateToken, js.TemplateEndToken,
		js.RegExpToken, js.PrivateIdentifierToken, js.ThisToken, js.TrueToken, js.FalseToken, js.NullToken, js.DefaultToken:
		return true
	}
	return js.IsIdentifier(token) || js.IsNumeric(token)
}

var isURL = regexp.MustCompile(`^(\.{0,2}/|(?i:https?)://)[^\\]*[^\\/]$`)

// appendImport takes a quoted string. It leaves out names such as "react", which only
// an import map or a bundler can resolve, and the prefixes in an import map.
func appendImport(found []Import, quoted []byte, at int) []Import {
	if len(quoted) < 2 {
		return found
	}
	ref := strings.ReplaceAll(string(quoted[1:len(quoted)-1]), `\/`, "/")
	if !isURL.MatchString(ref) {
		return found
	}
	return append(found, Import{ref, at + 1, at + len(quoted) - 1})
}
