package generator

func findDocsify(Dir, bool) Site { return nil }
