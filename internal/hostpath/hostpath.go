// Package hostpath finds where a path on this machine really leads. Every path that is compared with a workspace's
// root is resolved here, so that they are all spelled alike.
package hostpath

import "strings"

// fromFinal turns the final path that Windows gives for a handle into an ordinary one.
func fromFinal(final string) string {
	if share, isShare := strings.CutPrefix(final, `\\?\UNC\`); isShare {
		return `\\` + share
	}
	if path := strings.TrimPrefix(final, `\\?\`); len(path) > 1 && path[1] == ':' {
		return path
	}
	return final // a disk that has no letter
}

// throughDrive spells path from a drive's letter, such as "Z:", if it lies where that letter leads. A letter may stand
// for a share or a folder, and a root that was pinned by such a letter must keep that spelling.
func throughDrive(path, drive, driveLeadsTo string) string {
	top := strings.TrimSuffix(driveLeadsTo, `\`)
	if len(path) < len(top) || !strings.EqualFold(path[:len(top)], top) {
		return path
	}
	if rest := path[len(top):]; rest == "" || rest[0] == '\\' {
		return strings.ToUpper(drive) + `\` + strings.TrimPrefix(rest, `\`)
	}
	return path
}
