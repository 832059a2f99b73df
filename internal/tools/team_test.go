package tools_test

import (
	"testing"

	"remit/internal/tools"
)

// A pageAt is a review page with a public address, or one person's if that is "".
type pageAt struct {
	tools.ReviewPage
	address string
}

func (p pageAt) IsPublic() bool       { return p.address != "" }
func (p pageAt) PublicURL() string    { return p.address }
func (p pageAt) URL(id string) string { return p.address + "/plans/" + id }

func TestATeamIsSentToTheReviewPageOrToTheOperator(t *testing.T) {
	const place = "at https://r.test/plans/p1 in a browser"
	const home = "at https://r.test in a browser"
	const operator = " Only the operator can run a remit command, on the server's machine."
	for message, want := range map[string]string{
		"Ask them to run `remit approve p1 --apply`.":        "Ask them to approve it " + place + ".",
		"End with `remit apply p1`, or run `remit undo p1`.": "End " + place + ", or undo it " + place + ".",
		"Turn it down with `remit reject p1`.":               "Turn it down " + place + ".",
		"See `remit show p1`.":                               "See the page " + place + ".",
		"Say so with `remit settle p1`.":                     "Say so under Health " + home + ".",
		"Follow it with `remit list`.":                       "Follow it with the review page " + home + ".",
		"The operator can run `remit trust`.":                "The operator can run `remit trust`.",
		"Run `remit auth`.":                                  "Run `remit auth`." + operator,
	} {
		page := pageAt{address: "https://r.test"}
		if got := tools.ForTeam(message, page); got != want || tools.ForTeam(got, page) != want {
			t.Errorf("%q became %q, want %q", message, got, want)
		}
		if got := tools.ForTeam(message, pageAt{}); got != message {
			t.Errorf("for one person, %q became %q", message, got)
		}
	}
}
