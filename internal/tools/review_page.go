package tools

import "remit/internal/store"

// A ReviewPage is the person's review page, as a handler may use it. Nothing that it returns holds any authority.
type ReviewPage interface {
	// URL returns the address of a proposal's page, or "" if a person could not sign in there without a terminal.
	URL(id string) string
	// IsPublic reports whether the page is a team's, whose people have no terminal where Remit runs.
	IsPublic() bool
	// PublicURL returns the address of a team's page, or "".
	PublicURL() string
	// CanOpen reports whether the server may open the person's browser.
	CanOpen() bool
	// Open opens the person's browser at a path of the page, signed in.
	Open(path string) error
	// Present puts a plan that waits for a person in front of them, unless that has been done, and says where.
	Present(p store.Proposal) Presented
}

// Presented is where a plan has been put in front of a person.
type Presented int

// The places.
const (
	Nowhere Presented = iota
	InBrowser
	InChat // by the client's MCP App, in which it can be approved
)

// OpenReview is the name of the tool that opens the review page.
const OpenReview = "open_review"

// FoldersAdvice tells the assistant how a person with no terminal can change what is served.
const FoldersAdvice = "With no terminal, the person can manage folders on the review page: call " + OpenReview +
	` with page "folders".`

// A PlanRef names one version of a plan.
type PlanRef struct{ ID, Hash string }
