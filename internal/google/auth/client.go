package auth

import (
	"cmp"
	"errors"
	"io/fs"

	"golang.org/x/oauth2"
)

// A client is an OAuth client of the person's own Cloud project.
type client struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret"`
}

const howToGetAClient = `Signing in needs an OAuth client of your own, and %s does not exist. To make one:
  1. Create a project at https://console.cloud.google.com/projectcreate
  2. Under APIs & Services, enable the Google Drive, Google Sheets and Google Picker APIs. The route mcp needs the Drive and Sheets MCP services too.
  3. At https://console.cloud.google.com/auth, set up the consent screen and add yourself as a test user. Until you publish the app, a sign-in lasts 7 days.
  4. Under Clients, create one of the type Desktop app. For the route mcp, tick "Use this client for an AI-powered agent".
  5. Download its JSON to that path, or name the file in google.client_file, and run this again.`

func readClient(path string) (client, error) {
	const download = "Download a Desktop app client's JSON from https://console.cloud.google.com/auth/clients in its place."
	file, err := readJSON[struct{ Installed, Web client }](path)
	found := cmp.Or(file.Installed, file.Web)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return found, required(howToGetAClient, path)
	case err != nil:
		return found, required("The OAuth client %s cannot be read: %v. %s", path, err, download)
	case found.ID == "":
		return found, required("%s is not an OAuth client. %s", path, download)
	}
	return found, nil
}

func (a *Account) config(c client) *oauth2.Config {
	return &oauth2.Config{ClientID: c.ID, ClientSecret: c.Secret, Endpoint: oauth2.Endpoint{
		AuthURL:   a.endpoint.URL("accounts.google.com", "/o/oauth2/v2/auth"),
		TokenURL:  a.endpoint.URL(tokenHost, "/token"),
		AuthStyle: oauth2.AuthStyleInParams,
	}}
}
