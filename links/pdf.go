package links

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdfcpu/pdfcpu/pkg/filter"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

const (
	maxPDFStream = 64 << 20
	maxPDFTime   = 20 * time.Second
	maxPDFDepth  = 100
	// maxPDFSteps bounds the work in a file whose objects are shared many times over.
	maxPDFSteps = 20_000_000
)

// A pdfReader walks a file's page tree and names. It keeps its first error.
type pdfReader struct {
	*builder
	file         *model.Context
	body         []byte
	uriBase      string
	pages, steps int
	err          error
}

func readPDF(b *builder, body []byte) error {
	// The library would mend such a file, and leave out what is lost.
	if bytes.LastIndex(body, []byte("%%EOF")) <= bytes.LastIndex(body, []byte(" obj")) {
		return errors.New("it is damaged: its end is missing")
	}
	// The default configuration would write files into the user's home.
	conf := model.NewStatelessConfiguration()
	conf.Offline = true
	conf.Limits.MaxDecodeBytes = maxPDFStream
	ctx, cancel := context.WithTimeout(context.Background(), maxPDFTime)
	defer cancel()
	file, err := pdfcpu.Read(ctx, bytes.NewReader(body), conf)
	if err != nil {
		return pdfError(err)
	}
	catalog, err := file.Catalog()
	if err != nil {
		return pdfError(err)
	}
	r := pdfReader{builder: b, file: file, body: body}
	r.uriBase = r.text(r.dict(catalog["URI"])["Base"])
	r.walk(catalog["Pages"], 0, r.page)
	if r.pages == 0 {
		r.fail(errors.New("it has no pages"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.dict(catalog["Dests"]))) {
		r.anchor(name)
	}
	if tree := r.dict(r.dict(catalog["Names"])["Dests"]); tree != nil {
		r.walk(tree, 0, func(leaf types.Dict) {
			names := r.array(leaf["Names"])
			for i := 0; i < len(names) && r.err == nil; i += 2 {
				r.anchor(r.text(names[i]))
			}
		})
	}
	b.hasAnchors = true
	return r.err
}

func pdfError(err error) error {
	switch {
	case errors.Is(err, pdfcpu.ErrWrongPassword), errors.Is(err, pdfcpu.ErrEncrypted), errors.Is(err, pdfcpu.ErrUnsupportedEncryptionFeature):
		return errEncrypted
	case errors.Is(err, filter.ErrDecodeLimitExceeded):
		return fmt.Errorf("a part of it expands to more than %d MiB", maxPDFStream>>20)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it is too tangled to read in %v", maxPDFTime)
	}
	return fmt.Errorf("it is damaged: %w", err)
}

func (r *pdfReader) fail(err error) {
	if r.err == nil {
		r.err = pdfError(err)
	}
}

func (r *pdfReader) spend(steps int) {
	r.steps += steps
	if r.steps > maxPDFSteps {
		r.fail(errors.New("its objects repeat without end"))
	}
}

func (r *pdfReader) object(o types.Object) types.Object {
	r.spend(1)
	if r.err != nil {
		return nil
	}
	found, err := r.file.Dereference(o)
	if err != nil {
		r.fail(err)
	}
	if ref, isRef := o.(types.IndirectRef); isRef && found == nil && r.isGarbled(int(ref.ObjectNumber)) {
		r.fail(fmt.Errorf("its object %d cannot be read", ref.ObjectNumber))
	}
	return found
}

// isGarbled tells an object that the library has skipped from one that is null, or was deleted.
func (r *pdfReader) isGarbled(number int) bool {
	entry := r.file.Table[number]
	if entry == nil || entry.Free || entry.Offset == nil || *entry.Offset <= 0 {
		return false
	}
	text := r.body[min(*entry.Offset, int64(len(r.body))):]
	return !bytes.Contains(text[:min(len(text), 32)], []byte("null"))
}

func (r *pdfReader) dict(o types.Object) types.Dict {
	d, _ := r.object(o).(types.Dict)
	return d
}

func (r *pdfReader) array(o types.Object) types.Array {
	a, _ := r.object(o).(types.Array)
	return a
}

// text returns a string or a name, or "" for any other object.
func (r *pdfReader) text(o types.Object) (s string) {
	var err error
	switch o := r.object(o).(type) {
	case types.Name:
		s = string(o)
	case types.StringLiteral:
		s, err = types.StringLiteralToString(o)
	case types.HexLiteral:
		s, err = types.HexLiteralToString(o)
	}
	if err != nil {
		r.fail(err)
	}
	r.spend(len(s) / 4)
	return s
}

func (r *pdfReader) anchor(name string) { r.addAnchor(r.store([]byte(name))) }

// walk visits the leaves of a page tree or a name tree, in order.
func (r *pdfReader) walk(o types.Object, depth int, visit func(leaf types.Dict)) {
	switch node := r.dict(o); {
	case node == nil:
		r.fail(errors.New("a page or a list of names is missing"))
	case depth > maxPDFDepth:
		r.fail(errors.New("its pages or names form a loop"))
	case node["Kids"] == nil:
		visit(node)
	default:
		for _, kid := range r.array(node["Kids"]) {
			r.walk(kid, depth+1, visit)
		}
	}
}

func (r *pdfReader) page(page types.Dict) {
	r.pages++
	if r.pages > MaxLinks {
		r.fail(errors.New("its pages repeat without end"))
	}
	first, number := len(r.links), strconv.Itoa(r.pages)
	r.anchor("page=" + number)
	previous := ""
	for _, o := range r.array(page["Annots"]) {
		annotation := r.dict(o)
		if annotation != nil && annotation["Subtype"] == nil && annotation["Rect"] == nil {
			r.fail(fmt.Errorf("an annotation on page %s cannot be read", number))
		}
		if r.text(annotation["Subtype"]) != "Link" {
			continue
		}
		// A link that wraps has an annotation for each line.
		if ref := r.target(annotation); ref != "" && ref != previous {
			r.addWithText(ref, r.text(annotation["Contents"]), 0, Anchor)
			previous = ref
		}
	}
	r.placeFrom(first, "page "+number)
}

// target returns where a link annotation leads (ISO 32000, section 12.6.4), or "".
func (r *pdfReader) target(annotation types.Dict) string {
	action := r.dict(annotation["A"])
	switch r.text(action["S"]) {
	case "":
		return r.namedDestination(annotation["Dest"])
	case "GoTo":
		return r.namedDestination(action["D"])
	case "URI":
		ref := strings.TrimRight(r.text(action["URI"]), "\x00")
		if base, err := r.base.Resolve(r.uriBase); err == nil && r.uriBase != "" {
			if u, err := base.Resolve(ref); err == nil {
				return u.String()
			}
		}
		return ref
	case "GoToR", "Launch":
		return r.otherFile(action)
	}
	return ""
}

func (r *pdfReader) namedDestination(o types.Object) string {
	if name := r.text(o); name != "" {
		return "#" + strings.NewReplacer("&", "%26", "=", "%3D").Replace(url.PathEscape(name))
	}
	return ""
}

func (r *pdfReader) otherFile(action types.Dict) string {
	name := r.text(action["F"])
	for _, key := range []string{"UF", "F"} {
		if name == "" {
			name = r.text(r.dict(action["F"])[key])
		}
	}
	if name == "" {
		return ""
	}
	if !strings.Contains(name, "://") {
		name = (&url.URL{Path: name}).EscapedPath()
	}
	if destination := r.array(action["D"]); len(destination) > 0 {
		if index, ok := destination[0].(types.Integer); ok {
			return name + "#page=" + strconv.Itoa(int(index)+1)
		}
	}
	return name + r.namedDestination(action["D"])
}
