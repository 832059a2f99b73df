package drivetools

import (
	"encoding/base64"
	"encoding/json"

	"remit/internal/fault"
)

// A pageToken is the decoded form of a page_token. It says where to continue, and grants no access.
type pageToken struct {
	From string `json:"f,omitempty"` // Google's token for a search's page, or the name of a suspended listing
	Skip int    `json:"s,omitempty"` // how many items to pass over from there
}

func (t pageToken) String() string {
	encoded, _ := json.Marshal(t) // a string and a number always encode
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func parsePageToken(token string) (t pageToken, err error) {
	if token == "" {
		return t, nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(encoded, &t) != nil || t.Skip < 0 {
		return t, fault.New(fault.InvalidArgument,
			"That is no page_token. Pass a reply's next_page_token, or none for the first page.")
	}
	return t, nil
}
