package web

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"remit/internal/fault"
	"remit/internal/plan"
	"remit/internal/text"
)

// The engine words its messages for an assistant or a terminal. This file makes them fit for the page, where buttons
// and links say what to do next.

var (
	// adviceForOthers matches a sentence that names a tool or a command whose work the page can do, or that tells
	// the assistant to try again.
	adviceForOthers = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`remit (apply|approve|list|prune|reject|settle|show|trust|undo)\\b|" +
			`(?i:propose (it )?again)|\b(fs_[a-z_]+|get_proposal)\b|^List it again`)
	})
	proposalID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bprop_[0-9a-f]{12}\b`) })
)

// A rewording replaces the whole of a message that has nothing in it for a person to act on.
type rewording struct {
	pattern *regexp.Regexp
	words   string
}

var rewordings = sync.OnceValue(func() []rewording {
	return []rewording{
		{regexp.MustCompile(`^There is no workspace (".*?")\. Use one of:.*`),
			"The folder $1 is no longer among your folders. Add it again under Settings."},
		{regexp.MustCompile(`^Workspace (".*?") is read-only\..*`),
			"The folder $1 is read-only. Allow changes to it under Settings."},
		{regexp.MustCompile(`^Nothing is at (".*") by this step\..*`), "$1 has been moved or deleted."},
	}
})

// forPerson returns a message without its advice for an assistant or a terminal, and with words for a plan's id.
// The first sentence says what is wrong, so it always stays, as does any that quotes a name. So does the advice on
// Google's own prompts, which only a terminal can answer.
func forPerson(message string) string {
	for _, r := range rewordings() {
		message = r.pattern.ReplaceAllString(message, r.words)
	}
	var kept strings.Builder
	for i, sentence := range strings.SplitAfter(message, ". ") {
		needed := i == 0 || strings.Contains(sentence, `"`) || strings.Contains(sentence, "answer Google")
		if !needed && adviceForOthers().MatchString(sentence) {
			continue
		}
		if at := proposalID().FindStringIndex(sentence); at != nil && at[0] == 0 {
			sentence = "The plan" + sentence[at[1]:]
		}
		kept.WriteString(proposalID().ReplaceAllString(sentence, "the plan"))
	}
	return strings.TrimSpace(kept.String())
}

// personal makes a handler whose errors are worded by forPerson. Their codes stay as they are.
func personal[In, Out any](handle func(*exchange, In) (Out, error)) func(*exchange, In) (Out, error) {
	return func(ex *exchange, in In) (Out, error) {
		out, err := handle(ex, in)
		if coded, ok := errors.AsType[*fault.Error](err); ok {
			err = fault.New(coded.Code, "%s", forPerson(coded.Message))
		}
		return out, err
	}
}

// A leftOutView is something that was asked for, and is not part of a plan.
type leftOutView struct {
	Summary string
	Why     string
	Told    string // what the assistant was told, where Why does not say it all
}

// rejectionReasons words the reasons whose details are written for an assistant.
var rejectionReasons = map[plan.Reason]string{
	plan.UnknownFile:        "It could not be found.",
	plan.NotGranted:         "Remit has not been given access to it.",
	plan.UnverifiableParent: "Remit cannot see the folder that it is in.",
	plan.UnknownRef:         "It needs something else that is not in the plan.",
	plan.DuplicateRef:       "The assistant gave two things the same label.",
	plan.OutsideWorkspace:   "It is outside the folders that the assistant may use.",
	plan.AccessDenied:       "It is off limits.",
	plan.InvalidName:        "That name cannot be used.",
	plan.InvalidOperation:   "Remit cannot do it as it was asked.",
	plan.NotAFolder:         "It needs a folder where there is a file.",
	plan.OnlineOnly:         "It is, or holds, something that is only online. Download that first.",
	plan.Cycle:              "A folder cannot go inside itself.",
	plan.RootImmutable:      "The top folder itself cannot be changed.",
	plan.DestinationExists:  "Something of that name is already there.",
	plan.NoMatch:            "Nothing matches what the assistant looked for.",
	plan.AmbiguousMatch:     "What the assistant looked for is there more than once.",
	plan.OpNotAllowed:       "Your settings do not allow this sort of change.",
}

// leftOutOf words rejections for a person. Those of an undo are Remit's own, so their details are the best reason.
func leftOutOf(rejected []plan.Rejection, isUndo bool) []leftOutView {
	views := make([]leftOutView, len(rejected))
	for i, rejection := range rejected {
		op, rest, _ := strings.Cut(text.Escape(rejection.Summary), " ")
		detail := text.Escape(rejection.Detail)
		views[i] = leftOutView{Summary: strings.ReplaceAll(op, "_", " ") + " " + rest, Why: forPerson(detail)}
		if why, known := rejectionReasons[rejection.Reason]; known && !isUndo {
			views[i].Why = why
			views[i].Told = detail
		}
	}
	return views
}
