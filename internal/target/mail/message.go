package mail

import (
	"fmt"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"

	"remit/internal/text"
)

// A Ref names one message of a mailbox for as long as the server keeps its UIDs. Once the mailbox has another
// UIDVALIDITY it names none, so it never comes to name another message.
type Ref struct {
	UID      imap.UID `json:"uid"`
	Validity uint32   `json:"validity"`
}

const fileNameFormat = "%d-%d.eml"

// FileName returns the name of the message's file. It holds none of the message's text.
func (r Ref) FileName() string { return fmt.Sprintf(fileNameFormat, r.UID, r.Validity) }

// parseFileName is the reverse of FileName.
func parseFileName(name string) (r Ref, ok bool) {
	_, err := fmt.Sscanf(name, fileNameFormat, &r.UID, &r.Validity)
	return r, err == nil && r.UID != 0 && r.FileName() == name
}

// A Heading is what a person knows a message by. Strangers wrote it, and it is not escaped.
type Heading struct {
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Date    time.Time `json:"date"`
}

// headingOf returns a message's heading. One that has no date of its own gets the time at which it arrived.
func headingOf(envelope *imap.Envelope, arrived time.Time) Heading {
	if envelope == nil {
		return Heading{Date: arrived}
	}
	heading := Heading{From: joinAddresses(envelope.From), Subject: envelope.Subject, Date: withZone(envelope.Date)}
	if heading.Date.IsZero() {
		heading.Date = arrived
	}
	return heading
}

// zoneHours has the offsets of the zones that RFC 5322 lets a date give by name.
var zoneHours = map[string]int{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

// withZone corrects a date whose zone was given by name, which Go takes for UTC unless this machine is in it.
func withZone(date time.Time) time.Time {
	name, offset := date.Zone()
	if hours, known := zoneHours[name]; known && offset == 0 {
		return date.Add(time.Duration(-hours) * time.Hour).In(time.FixedZone(name, hours*60*60))
	}
	return date
}

// String returns the heading as one line, with a long sender or subject cut.
func (h Heading) String() string {
	return fmt.Sprintf("%.120s, \"%.160s\", %s", h.From, h.Subject, h.Date.Format(time.DateOnly))
}

// masked returns a header's text with any private key masked, as it is when the message is read.
func masked(header string) string {
	content := []byte(header)
	text.Mask(content)
	return string(content)
}

func joinAddresses(addresses []imap.Address) string {
	var all []string
	for _, address := range addresses {
		switch {
		case address.Addr() == "": // the start or end of a group
		case address.Name == "":
			all = append(all, address.Addr())
		default:
			all = append(all, address.Name+" <"+address.Addr()+">")
		}
	}
	return strings.Join(all, ", ")
}
