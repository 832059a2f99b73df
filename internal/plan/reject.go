package plan

import (
	"fmt"

	"remit/internal/text"
)

// Reason is the stable code for why an operation or a step was rejected.
type Reason string

// The reasons. Each is part of Remit's interface: add, but never rename.
const (
	UnknownFile        Reason = "unknown_file"
	NotGranted         Reason = "not_granted"
	UnverifiableParent Reason = "unverifiable_parent"
	UnknownRef         Reason = "unknown_ref"
	DuplicateRef       Reason = "duplicate_ref"
	OutsideWorkspace   Reason = "outside_workspace"
	AccessDenied       Reason = "access_denied"
	InvalidName        Reason = "invalid_name"
	InvalidOperation   Reason = "invalid_operation"
	NotAFolder         Reason = "not_a_folder"
	Cycle              Reason = "cycle"
	RootImmutable      Reason = "root_immutable"
	DestinationExists  Reason = "destination_exists"
	NoMatch            Reason = "no_match"
	AmbiguousMatch     Reason = "ambiguous_match"
	OpNotAllowed       Reason = "op_not_allowed"
	Changed            Reason = "changed"
	OnlineOnly         Reason = "online_only"
)

// A Rejection reports something that was left out of a plan.
type Rejection struct {
	// Index is the caller's operation, counted from 0, or else the number of the step concerned.
	Index   int    `json:"index"`
	Summary string `json:"summary"`
	Reason  Reason `json:"reason_code"`
	Detail  string `json:"detail"`
}

// These limit a rejection's summary and detail, in characters. They are enough to recognise a
// caller's text, and few enough that any rejection fits on a page of a proposal.
const (
	MaxSummary = 300
	maxDetail  = 600
)

// Reject returns a Rejection of a bounded size. summary is escaped already, and detail is not.
func Reject(index int, summary string, reason Reason, detail string) Rejection {
	return Rejection{
		Index:   index,
		Summary: fmt.Sprintf("%.*s", MaxSummary, summary),
		Reason:  reason,
		Detail:  fmt.Sprintf("%.*s", maxDetail, text.Escape(detail)),
	}
}
