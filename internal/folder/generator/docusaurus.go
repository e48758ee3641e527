package generator

func findDocusaurus(Dir, bool) Site { return nil }
