package generator

func findMkDocs(Dir, bool) Site { return nil }
