package generator

func findMDBook(Dir, bool) Site { return nil }
