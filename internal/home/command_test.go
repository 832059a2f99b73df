package home

import "testing"

func TestACommandIsQuotedForItsShell(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{
			got:  posixCommand("", []string{"/opt/remit", "approve", "p-1"}),
			want: `/opt/remit approve p-1`,
		},
		{
			got:  posixCommand("/home/O'Neil & $co", []string{"/my apps/remit", "add", ""}),
			want: `REMIT_HOME='/home/O'\''Neil & $co' '/my apps/remit' add ''`,
		},
		{
			got:  powerShellCommand("", []string{`C:\Program Files\remit.exe`, "approve", "p-1"}),
			want: `& 'C:\Program Files\remit.exe' approve p-1 # in PowerShell`,
		},
		{
			got:  powerShellCommand(`C:\O'Neil & $co`, []string{"remit", "add", `D:\‚a‘ ‛b’`}),
			want: `$env:REMIT_HOME='C:\O''Neil & $co'; & remit add 'D:\‚‚a‘‘ ‛‛b’’' # in PowerShell`,
		},
	} {
		if test.got != test.want {
			t.Errorf("got  %s\nwant %s", test.got, test.want)
		}
	}
}
