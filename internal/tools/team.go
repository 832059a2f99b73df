package tools

import (
	"regexp"
	"strings"
)

// planCommand matches a command that a team's review page takes the place of, with the word that leads up to it.
var planCommand = regexp.MustCompile(
	"(?i)(\\brun |\\bwith )?`remit (?:(approve|apply|undo|reject|show|settle) ([^` ]+)[^`]*|list)`")

// ForTeam rewrites a message of Remit's for a team, whose people have no shell where Remit runs. In place of a command
// on a plan it names the review page, and of any other it says that only the operator can run it. For one person's
// Remit it returns the message as it is. It must not be given the content of a file.
func ForTeam(message string, page ReviewPage) string {
	if !page.IsPublic() {
		return message
	}
	message = planCommand.ReplaceAllStringFunc(message, func(command string) string {
		parts := planCommand.FindStringSubmatch(command)
		lead, verb, id := strings.ToLower(parts[1]), parts[2], parts[3]
		// A space follows the address, so that no punctuation becomes part of it.
		place := "at " + page.URL(id) + " in a browser"
		switch verb {
		case "":
			return parts[1] + "the review page at " + page.PublicURL() + " in a browser"
		case "settle":
			place = "under Health at " + page.PublicURL() + " in a browser"
		case "show":
			verb = "read"
		}
		switch lead {
		case "run ":
			return verb + " it " + place
		case "with ":
			return place
		}
		return "the page " + place
	})
	if strings.Contains(message, "`remit ") && !strings.Contains(message, "operator") {
		message += " Only the operator can run a remit command, on the server's machine."
	}
	return message
}
