package generator

func findGitHub(Dir, bool) Site { return nil }
