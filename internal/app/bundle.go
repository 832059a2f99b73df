package app

import "remit/internal/policy"

// RequestFolders records the folders that a bundle's settings name, in place of those that they named before, so
// that the review page can offer them. It grants nothing. It returns what WaitingFolders then does.
func (a *App) RequestFolders(named policy.Declaration) (waiting []string, err error) {
	if err := a.Config.NameBundleFolders(named.Dirs); err != nil {
		return nil, err
	}
	return a.WaitingFolders()
}

// WaitingFolders returns the paths that a bundle's settings name, and that a person has neither declared nor
// declined. Some may lead to no folder. It fails while the configuration is invalid.
func (a *App) WaitingFolders() ([]string, error) {
	bundle, err := a.Config.Bundle()
	if err != nil || !a.Config.Exists() {
		return bundle.Waiting(policy.Default(a.Dir)), err
	}
	loaded, err := a.Config.Load()
	if err != nil {
		return nil, err
	}
	return bundle.Waiting(loaded.Policy), nil
}
