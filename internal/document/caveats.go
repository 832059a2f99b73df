package document

import "strings"

// The caveats that the readers of several formats give.
const (
	DeletionsCaveat = "Tracked changes are shown as accepted: deleted text is left out."
	ActiveXCaveat   = "ActiveX controls, which may be tick boxes or filled-in fields, are left out. " +
		"Save the document as a PDF to read them."
	LargePicturesCaveat = "Words in the document's pictures are not read. Save it as a PDF to read or look at them."
)

// EmbeddedFileCaveat says that a file which is embedded in a document is left out. progID names the program that
// made the file, such as Equation.3, and is "" if that is not known.
func EmbeddedFileCaveat(progID string) string {
	if strings.HasPrefix(progID, "Equation.") {
		return "Equations made with Equation Editor or MathType are left out. Save the document as a PDF to see them."
	}
	return "Embedded files are left out. Open them from the document, and save each as a file of its own."
}
