package local

// obstacle returns why an entry cannot be moved or replaced, as the rest of a sentence about it. It returns nil if
// nothing is known against that. A lock forbids both alike, so it does not matter whether the content is to change.
func (d *dir) obstacle(name string, _ bool) error {
	st, err := d.lstat(name)
	if err != nil {
		return nil
	}
	return lockOnMac(st.Flags)
}
