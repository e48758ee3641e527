package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/graphfile"
)

// mapsGraph reports whether the map is of a graph file. What is named on the
// command line goes before a graph that the settings file names.
func (j *mapJob) mapsGraph(cmd *cobra.Command, args []string) bool {
	return typed(cmd.Flags(), "graph") || j.graphFile != "" && len(args) == 0 && !typed(cmd.Flags(), "db")
}

// mapGraph maps the file that --graph names, and names the output if -o does not.
func (j *mapJob) mapGraph(cmd *cobra.Command, args []string, earlier atlas.Positions) (*atlas.Map, error) {
	if err := j.checkGraphUsage(cmd.Flags(), args); err != nil {
		return nil, err
	}
	if err := j.nameGraphOutput(); err != nil {
		return nil, err
	}
	g, err := j.readGraph(cmd.Context())
	if err != nil {
		return nil, err
	}
	options := j.mapOptions(g, earlier, "node")
	if j.from != "" && len(options.From) == 0 {
		return nil, fmt.Errorf("%s has none of this graph's nodes, such as %q", j.from, g.Pages[0].URL)
	}
	return atlas.New(cmd.Context(), g, options)
}

func (j *mapJob) checkGraphUsage(flags *pflag.FlagSet, args []string) (err error) {
	switch {
	case j.graphFile == "":
		return errors.New("--graph needs the name of a file, or - for standard input")
	case len(args) > 0:
		return fmt.Errorf("--graph maps one file, so %s cannot be mapped with it", args[0])
	}
	flags.Visit(func(f *pflag.Flag) {
		if typed(flags, f.Name) && !slices.Contains([]string{"graph", "output", "open", "from", "config", "no-config"}, f.Name) {
			err = fmt.Errorf("--%s is for crawls, and cannot be used with --graph", f.Name)
		}
	})
	return err
}

// nameGraphOutput names the page after the graph if no -o was given, and makes
// sure that no output is the graph's own file.
func (j *mapJob) nameGraphOutput() error {
	name, isInput := j.graphFile, func(file string) bool { return sameName(file, j.graphFile) }
	if j.graphFile == "-" {
		name, isInput = "map", j.isStandardInput
	}
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	if err := j.nameOutput(name); err != nil {
		return err
	}
	if i := slices.IndexFunc(j.outputs, isInput); i >= 0 {
		return fmt.Errorf("-o %s would replace what is being mapped", j.outputs[i])
	}
	return nil
}

// isStandardInput reports whether standard input is redirected from a file.
func (j *mapJob) isStandardInput(file string) bool {
	stdin, isFile := j.stdin.(*os.File)
	if !isFile {
		return false
	}
	input, inputErr := stdin.Stat()
	output, outputErr := os.Stat(file)
	return inputErr == nil && outputErr == nil && os.SameFile(input, output)
}

func (j *mapJob) readGraph(ctx context.Context) (*graph.Graph, error) {
	name := j.graphFile
	if name == "-" {
		name = standardInput
	}
	j.status.show("Reading the graph")
	var warnings []string
	g, err := unlessInterrupted(ctx, func() (g *graph.Graph, err error) {
		source := j.stdin
		if j.graphFile != "-" {
			file, err := os.Open(j.graphFile)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			source = file
		}
		g, warnings, err = graphfile.Read(source, filepath.Base(name))
		return g, err
	})
	j.status.clear()
	if err != nil {
		return nil, cannotRead(name, err)
	}
	for _, warning := range warnings {
		j.warnf("%s: %s", name, warning)
	}
	return g, nil
}
