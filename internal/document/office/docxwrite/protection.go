package docxwrite

import (
	"remit/internal/document/ooxml"
	"remit/internal/fault"
)

// checkProtection refuses a document whose author has signed it or restricted changes to it. It warns of
// settings that only ask for care.
func (r *replacer) checkProtection() error {
	if r.file.Signed() {
		return fault.New(fault.UnsupportedFormat,
			"The document is digitally signed, and any change would break the signature. Change an unsigned copy.")
	}
	part := r.links.First("settings")
	if !r.file.Has(part) {
		return nil
	}
	var refusal error
	_, err := r.file.Walk(part, func(settings *ooxml.Element) {
		for e := range settings.Children() {
			if refusal == nil {
				refusal = r.checkSetting(e)
			}
		}
	})
	if err != nil {
		return err
	}
	return refusal
}

func (r *replacer) checkSetting(e *ooxml.Element) error {
	switch wordName(e) {
	case "writeProtection":
		if e.Attr("hash")+e.Attr("hashValue")+e.Attr("password") != "" {
			return fault.New(fault.UnsupportedFormat,
				"The document needs a password to be changed. Ask the person to save a copy without one in Word.")
		}
		if ooxml.IsOn(e.Attr("recommended")) {
			addOnce(&r.made.Warnings, "the document's author recommends opening it as read-only")
		}
	case "documentProtection":
		allowed := e.Attr("edit")
		enforced := e.Attr("enforcement") != "" && ooxml.IsOn(e.Attr("enforcement"))
		switch {
		case !enforced || allowed == "" || allowed == "none":
		case allowed != "trackedChanges":
			return fault.New(fault.UnsupportedFormat,
				"Editing of the document is restricted. "+
					"Ask the person to stop that in Word, under Review, Restrict Editing.")
		case !r.change.Tracked:
			return fault.New(fault.InvalidArgument, "The document allows only tracked changes. Set tracked to true.")
		}
	case "trackRevisions":
		if ooxml.IsOn(e.Attr("val")) && !r.change.Tracked {
			addOnce(&r.made.Warnings, "the document has Track Changes turned on, and this change is not tracked")
		}
	}
	return nil
}
