package git

import (
	"context"
	"errors"
	"os"
	"path"
	"strings"
)

// Export writes a commit's files into an empty folder, which then counts as the top
// of a repository. Those that wanted refuses, by their name with slashes, are left empty.
func (r Repo) Export(ctx context.Context, commit, dir string, wanted func(name string) bool) error {
	listing, err := output(r.command(ctx, "ls-tree", "-r", "-z", "--full-tree", commit))
	if err != nil {
		return err
	}
	blobs, err := r.Blobs(ctx)
	if err != nil {
		return err
	}
	defer blobs.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Its remotes say where links to the code host lead.
	config, _ := os.ReadFile(r.path(".git/config"))
	err = errors.Join(root.Mkdir(".git", 0o700), root.WriteFile(".git/config", config, 0o600))
	made := "."
	for entry := range strings.SplitSeq(listing, "\x00") {
		// As in "100644 blob HASH\tNAME".
		facts, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(facts)
		if err != nil || len(fields) != 3 {
			break
		}
		if path.Dir(name) != made {
			made = path.Dir(name)
			err = root.MkdirAll(made, 0o700)
		}
		const symbolicLink = "120000"
		var content []byte
		if err == nil && fields[1] == "blob" && (fields[0] == symbolicLink || wanted(name)) {
			content, err = blobs.Read(fields[2])
		}
		switch {
		case err != nil:
		case fields[1] != "blob": // a submodule is taken as it is now
			_ = root.Symlink(r.path(name), name) // where that cannot be, links into it count as broken before
		case fields[0] != symbolicLink || root.Symlink(string(content), name) != nil:
			err = root.WriteFile(name, content, 0o600)
		}
	}
	return err
}
