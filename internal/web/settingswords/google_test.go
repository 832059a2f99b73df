package settingswords

import (
	"strings"
	"testing"

	"remit/internal/policy"
	"remit/internal/settings"
)

func TestOnlyAWiderScopeIsWarnedOf(t *testing.T) {
	change := &settings.Change{Policy: &policy.Policy{GoogleAccounts: map[string]policy.Google{"work": {}}}}
	for key, title := range map[string]string{
		"google.scopes": "Google", "google.accounts.work.scopes": "Google account “work”",
	} {
		for _, c := range []struct {
			was, now, says string
			warns          bool
		}{
			{now: "[drive.file, drive]", says: "(drive)", warns: true},
			{now: "[drive.file, drive.readonly]", says: "(drive.readonly)", warns: true},
			{was: "[drive.readonly]", now: "[drive]", says: "(drive)", warns: true},
			{was: "[drive]", now: "[drive.readonly]", says: "(drive.readonly)"},
			{was: "[drive]", says: "(drive.file)"},
			{now: "[drive.file]", says: "(as before)"},
			{now: "[]", says: "None"},
		} {
			got, row := wordValue(change, policy.Change{Key: key, Was: c.was, Now: c.now})
			if got != title || !strings.HasSuffix(row.Now, c.says) || (row.Warning != "") != c.warns {
				t.Errorf("%s, %+v: got %q, %+v", key, c, got, row)
			}
		}
	}
}
