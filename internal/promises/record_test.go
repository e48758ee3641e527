package promises

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/wend/wend/internal/cli"
)

var add = flag.Bool("add", false, "add new names to the records")

// compare fails if a recorded line is gone, or a line is not recorded. Nothing
// ever takes a line out of a record.
func compare(t *testing.T, path string, have []string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(have, line) {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	for _, line := range have {
		if !slices.Contains(promised, line) {
			promised = append(promised, line)
			if !*add {
				t.Errorf("new, and to be promised with go test ./internal/promises -add: %s", line)
			}
		}
	}
	slices.Sort(promised)
	if *add {
		if err := os.WriteFile(path, []byte(strings.Join(promised, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCommandsAndFlags(t *testing.T) {
	var lines []string
	root := cli.Commands()
	root.InitDefaultVersionFlag()
	for _, cmd := range append(root.Commands(), root) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value := " VALUE"
			if f.NoOptDefVal != "" {
				value = ""
			}
			lines = append(lines, cmd.CommandPath()+" --"+f.Name+value)
			if f.Shorthand != "" {
				lines = append(lines, cmd.CommandPath()+" -"+f.Shorthand+" is --"+f.Name)
			}
			if choices := strings.Split(f.Value.Type(), "|"); len(choices) > 1 {
				for _, choice := range choices {
					lines = append(lines, cmd.CommandPath()+" --"+f.Name+"="+choice)
				}
			}
		})
	}
	compare(t, "testdata/commands.txt", lines)
}

func TestExportedNames(t *testing.T) {
	const module = "github.com/wend/wend/"
	public := []string{module + "weburl", module + "scheme", module + "links", module + "fetch", module + "crawl", module + "render"}
	listing, err := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, public...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	compiled := strings.Split(string(listing), "\n")
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(compiled[slices.Index(public, path)])
	})
	var lines []string
	for _, path := range public {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(pkg.Name()+"."+name, object)...)
			}
		}
	}
	compare(t, "testdata/api.txt", lines)
}

func describe(name string, object types.Object) []string {
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s %s = %s", name, spell(object.Type()), constant.Val())}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{name + " " + spell(object.Type())}
	}
	t := object.Type()
	lines := []string{name + " type " + spell(t.Underlying())}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		lines = []string{name + " type struct"}
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
		if types.Comparable(t) && types.NewMethodSet(t).Len() > 0 {
			lines = append(lines, name+" is comparable")
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := name + "*"
			if types.NewMethodSet(t).Lookup(m.Pkg(), m.Name()) != nil {
				receiver = name
			}
			lines = append(lines, receiver+"."+m.Name()+" "+spell(m.Type()))
		}
	}
	return lines
}

// spell writes a type without the names of parameters, which are no promise.
func spell(t types.Type) string {
	unnamed := func(list *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range list.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	if f, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
