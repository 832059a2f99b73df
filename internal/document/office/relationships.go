package office

import (
	"path"

	"remit/internal/document/ooxml"
)

// relationships are the links from one Office Open XML part to others.
type relationships struct {
	byID     map[string]string
	external map[string]string   // the addresses outside the package, by id
	byKind   map[string][]string // by the last word of the type, which is the same in strict and transitional files
}

// first returns the first part of a kind, such as "styles", or "".
func (r relationships) first(kind string) string {
	if parts := r.byKind[kind]; len(parts) > 0 {
		return parts[0]
	}
	return ""
}

// link returns the address of a hyperlink, with a place in its target if there is one. It returns "" for a link
// within the document.
func (r relationships) link(id, fragment string) string {
	address := r.external[id]
	if address == "" || fragment == "" {
		return address
	}
	return address + "#" + fragment
}

// relationships reads the links of a part, or with "" those of the package.
func (c *container) relationships(part string) (relationships, error) {
	rels := relationships{
		byID:     map[string]string{},
		external: map[string]string{},
		byKind:   map[string][]string{},
	}
	name := ooxml.RelationshipsPart(part)
	if !c.has(name) {
		return rels, nil
	}
	err := c.walk(name, func(root element) {
		for e := range root.find("Relationship") {
			if e.attr("TargetMode") == "External" {
				rels.external[e.attr("Id")] = e.attr("Target")
				continue
			}
			target := ooxml.Resolve(part, e.keyAttr("Target"))
			kind := path.Base(e.attr("Type"))
			rels.byID[e.attr("Id")] = target
			rels.byKind[kind] = append(rels.byKind[kind], target)
		}
	})
	return rels, err
}

// optionalRelationships is relationships for a part that can be read without its links. A failure becomes a
// caveat.
func (c *container) optionalRelationships(part string) relationships {
	rels, err := c.relationships(part)
	c.tolerate(err, "linked parts")
	return rels
}
