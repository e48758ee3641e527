package generator

func findObsidian(Dir, bool) Site { return nil }
