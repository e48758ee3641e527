package generator

func findJekyll(Dir, bool) Site { return nil }
