package generator

func findAntora(Dir, bool) Site { return nil }
