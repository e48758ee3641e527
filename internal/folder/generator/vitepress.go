package generator

func findVitePress(Dir, bool) Site { return nil }
