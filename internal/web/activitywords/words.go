package activitywords

import (
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/feature/activity"
	"remit/internal/plan"
	"remit/internal/store"
)

// reasonWords explains the reason codes of the audit log.
var reasonWords = map[string]string{
	string(fault.AccessDenied):           "It is protected: Remit’s rules or yours keep it from the assistant.",
	string(fault.OutsideWorkspace):       "It is outside the folders that you share.",
	string(fault.UnknownWorkspace):       "You do not share a folder of that name.",
	string(fault.WorkspaceUnavailable):   "The folder could not be reached.",
	string(fault.NotGranted):             "You have not shared that item on Google.",
	string(fault.ToolNotAllowed):         "Your settings do not allow that kind of request.",
	string(plan.OpNotAllowed):            "Your settings do not allow that kind of change.",
	string(fault.MutationsDisabled):      "Your settings allow no changes there.",
	string(fault.TaskDenied):             "Your settings do not allow that task.",
	string(fault.ConfigChanged):          "The settings had changed, and you had not yet accepted them.",
	string(fault.ConfigurationError):     "Something was wrong with the settings.",
	string(fault.InvalidArgument):        "The request was not one that Remit could follow.",
	string(fault.LimitExceeded):          "It was more than Remit’s limits allow.",
	string(fault.NotFound):               "It was not there.",
	string(fault.BinaryFile):             "It is not text.",
	string(fault.UnsupportedFormat):      "Remit cannot read that kind of file.",
	string(fault.Encrypted):              "It is locked with a password.",
	string(fault.OnlineOnly):             "It is only online, and was not downloaded.",
	string(fault.Timeout):                "It took too long.",
	string(fault.ApprovalRequired):       "It had not been approved.",
	string(fault.ApprovalInvalid):        "The approval had run out, did not match, or was not theirs to give.",
	string(fault.ApprovalNotInteractive): "It needs a person, and none was there.",
	string(fault.PlanRejected):           "None of the changes could be made.",
	string(fault.PlanStale):              "Things had changed in the meantime.",
	string(fault.ProposalNotFound):       "There is no such plan.",
	string(fault.ProposalNotPending):     "The plan was past the point where that could be done.",
	string(fault.AuthRequired):           "It needed a sign-in.",
	string(fault.GoogleAPIError):         "Google answered with an error.",
	string(fault.GoogleApprovalRequired): "Google wanted your approval first.",
	string(fault.MailError):              "The mail server could not be reached, or answered with an error.",
	string(fault.AIResponseError):        "The model gave no answer that could be used.",
	string(fault.Internal):               "Something went wrong in Remit.",
	audit.Declined:                       "You said no.",
	string(store.Failed):                 "A step of the plan failed.",
	string(store.Interrupted):            "The plan stopped part of the way.",
}

// A deed is how an action of the person's is told: "Added a passkey", or "Tried to add a passkey".
type deed struct {
	did, do, what string
	hidesSubject  bool // its subject is ids or keys, which mean nothing to a person
}

// actionWords tells the actions of the audit log that are the person's.
var actionWords = map[string]deed{
	"approve":        {did: "Approved", do: "approve", what: "a plan"},
	"apply":          {did: "Applied", do: "apply", what: "a plan"},
	"reject":         {did: "Turned down", do: "turn down", what: "a plan"},
	"withdraw":       {did: "Withdrew", do: "withdraw", what: "a plan or its approval"},
	"undo":           {did: "Asked for", do: "ask for", what: "an undo"},
	"settle":         {did: "Settled", do: "settle", what: "a step that was in doubt"},
	"tidy":           {did: "Asked for", do: "ask for", what: "a plan to tidy a folder"},
	"scaffold":       {did: "Asked for", do: "ask for", what: "a new project"},
	"prune":          {did: "Destroyed", do: "destroy", what: "what plans had kept for undoing", hidesSubject: true},
	"prove":          {did: "Tested", do: "test", what: "a folder’s disk", hidesSubject: true},
	"prove clear":    {did: "Cleared", do: "clear", what: "what a stopped test had left", hidesSubject: true},
	"trust":          {did: "Accepted", do: "accept", what: "changed settings", hidesSubject: true},
	"init":           {did: "Set up", do: "set up", what: "Remit"},
	"add":            {did: "Added", do: "add", what: "a workspace"},
	"remove":         {did: "Removed", do: "remove", what: "a workspace"},
	"import":         {did: "Imported", do: "import", what: "settings"},
	"index":          {did: "Built", do: "build", what: "the search index"},
	"install":        {did: "Connected", do: "connect", what: "an assistant"},
	"uninstall":      {did: "Disconnected", do: "disconnect", what: "an assistant"},
	"passkey add":    {did: "Added", do: "add", what: "a passkey"},
	"passkey remove": {did: "Removed", do: "remove", what: "a passkey"},
	"passkey list":   {did: "Listed", do: "list", what: "the passkeys"},
	"token create":   {did: "Made", do: "make", what: "an access token"},
	"token revoke":   {did: "Revoked", do: "revoke", what: "an access token"},
	"routine":        {did: "Ran", do: "run", what: "a routine"},
	"routine renew":  {did: "Renewed", do: "renew", what: "a routine"},
	"routine remove": {did: "Removed", do: "remove", what: "a routine"},
	"grant":          {did: "Shared", do: "share", what: "an item on Google"},
	"grants revoke":  {did: "Stopped", do: "stop", what: "sharing an item on Google"},
	"auth login":     {did: "Signed in", do: "sign in", what: "to Google"},
	"auth logout":    {did: "Signed out", do: "sign out", what: "of Google"},
	"mail login":     {did: "Logged in", do: "log in", what: "to a mail account"},
	"mail logout":    {did: "Logged out", do: "log out", what: "of a mail account"},
	"review":         {did: "Opened", do: "open", what: "this page from a terminal"},
	"sign in":        {did: "Signed in", do: "sign in", what: "to this page"},
	"sign out":       {did: "Signed out", do: "sign out", what: "of this page"},
}

var channelWords = map[store.Channel]string{
	store.ByTerminal: "at a terminal",
	store.ByBrowser:  "on this page",
	store.ByPasskey:  "with a passkey",
	store.ByClient:   "in the assistant’s own window",
}

// statusWords says what became of a plan that has run, unless it simply stands.
var statusWords = map[store.Status]string{
	store.Applying:     "It has not finished.",
	store.Interrupted:  "It stopped part of the way.",
	store.Failed:       "It failed, and what it had done was put back.",
	store.Undone:       "It was undone later.",
	store.PartlyUndone: "Some of it was undone later.",
}

var effectLabels = map[plan.Effect]string{
	plan.Alters:     "Edited",
	plan.Overwrites: "Replaced",
	plan.Adds:       "Created",
	plan.Copies:     "Copied",
	plan.Moves:      "Moved",
	plan.Removes:    "Trashed",
}

// storyWords tells the events in a file's story.
var storyWords = map[activity.Kind]struct{ label, tone, sentence string }{
	activity.Read:          {label: "Read", sentence: "The assistant read it"},
	activity.ReadByCommand: {label: "Read", sentence: "A command read it"},
	activity.Sent:          {label: "Sent", tone: "warn", sentence: "The start of its text was sent to a model"},
	activity.Judged:        {label: "Sorted", sentence: "It was sorted by its text, which may have gone to a model"},
	activity.Service:       {label: "Asked", sentence: "The assistant asked Google about it"},
	activity.Refused:       {label: "Refused", tone: "refused", sentence: "The assistant asked for it"},
	activity.Failed:        {label: "Failed", sentence: "The assistant asked for it"},
}
