package local

func (d *dir) obstacle(string, bool) error { return nil }
