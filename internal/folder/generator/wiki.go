package generator

func findGitHubWiki(Dir, bool) Site { return nil }
