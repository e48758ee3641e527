package generator

func findHugo(Dir, bool) Site { return nil }
