package generator

func findSphinx(Dir, bool) Site { return nil }
