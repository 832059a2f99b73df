package hosted_test

import (
	"net/url"
	"testing"

	"remit/internal/google"
	"remit/internal/google/emulator"
	"remit/internal/google/googletest"
)

func TestTheLastValueForACellWinsOnEitherRoute(t *testing.T) {
	for _, route := range googletest.Routes {
		cloud := googletest.Start(t, route)
		id := cloud.AddSpreadsheet(emulator.Item{Name: "Sheet"}, "Tab")
		_, err := cloud.Sheets.Invoke(t.Context(), google.Invocation{
			Method: "spreadsheets.values.batchUpdate",
			Params: url.Values{"spreadsheetId": {id}},
			Body: []byte(`{"valueInputOption": "USER_ENTERED", "data": [
				{"range": "'Tab'!A1", "values": [["first", "'first", "only"]]},
				{"range": "'Tab'!A1", "values": [["'=last", "last", null]]}]}`),
		})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := cloud.Entered(id, "Tab!A1:C1"); err != nil || got != `[["=last","last","only"]]` {
			t.Errorf("on the route %s the cells hold %s, %v", route, got, err)
		}
	}
}
