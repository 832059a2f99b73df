// Package doctor checks a home, for `remit doctor` and for the review page. It reports, and mends nothing.
// Only Prove writes in a workspace, and only in a scratch folder of its own.
package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/fault"
	"remit/internal/feature/routine"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/text"
)

// HomeFailed returns the diagnosis of a home that could not be opened.
func HomeFailed(err error) Diagnosis {
	var found Diagnosis
	found.add(Home.check(), "", err)
	return found
}

// Diagnose runs every check on an open home. It starts the server, and reads the whole log and all undo data.
func Diagnose(ctx context.Context, home *app.App) Diagnosis {
	found := &Diagnosis{OK: true}
	found.add(Home.check(), describeHome(home.Dir), nil)
	checkStore(home.Log.Store, found)
	checkPolicy(ctx, home, found)

	answered, err := checkServer(ctx, home)
	found.add(Server.check(), answered, err)
	checkClients(home, found)
	checkRoutines(home, found)

	verdict, err := home.Log.Verify("")
	if err == nil && !verdict.OK {
		err = fault.New(fault.Internal,
			"The chain is broken: %s. Someone or something has altered %s.", verdict.Problem, storeName(home.Log.Store))
	}
	found.add(AuditLog.check(), text.Count(int(verdict.Rows), "row")+", verified", err)

	interrupted, err := home.RecordsSession(&audit.Entry{}).List(ctx, store.Interrupted)
	if len(interrupted) == 0 {
		found.add(Plans.check(), "none is interrupted", err)
	}
	for _, p := range interrupted {
		found.add(Plans.about(p.ID), "", fault.New(fault.Internal,
			"%s is interrupted. Finish it with `remit apply %s`, or reverse it with `remit undo %s`.",
			p.ID, p.ID, p.ID))
	}
	checkUndoData(home, found)
	checkLeftovers(ctx, home, found)
	notePrivacy(runtime.GOOS, found)
	return *found
}

func describeHome(dir string) string {
	if info, err := os.Stat(dir); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return dir + " (other users can list it; `chmod 700` would stop that)"
	}
	if isInAppData(dir) {
		return dir + " (Claude Desktop may see another folder there, and uninstalling it may destroy the undo data; " +
			`close Remit and its clients, and move this folder to %USERPROFILE%\.remit)`
	}
	return dir
}

// isInAppData reports whether a home is where earlier releases made one on Windows.
func isInAppData(dir string) bool {
	lower := strings.ToLower(dir)
	return strings.HasSuffix(lower, `\appdata\local\remit`) || strings.HasSuffix(lower, `\localcache\local\remit`)
}

func checkPolicy(ctx context.Context, home *app.App, found *Diagnosis) {
	set, err := home.Workspaces()
	if set.Policy == nil {
		found.add(Configuration.check(), "", err)
		return
	}
	found.add(Configuration.check(), home.Config.Path(), nil)
	if !found.add(Pin.check(), "the configuration is trusted", err) {
		return
	}

	checkPasskeys(home, found)
	checkProvider(ctx, set.Policy.HTTP, found)
	checkPrograms(ctx, home.Documents, found)
	checkGoogle(ctx, home, found, set.Policy)
	for _, declared := range set.Served {
		if declared.Kind == policy.Mail {
			checkMail(ctx, home, found, set.Policy, declared)
			continue
		}
		if declared.Kind == policy.Sheets {
			checkSheets(ctx, home, found, set.Policy, declared)
			continue
		}
		err := set.Check(ctx, declared.ID)
		if err == nil && declared.Kind == policy.Drive {
			checkDrive(ctx, home, found, set.Policy, declared)
			continue
		}
		if err != nil {
			err = fault.New(fault.From(err).Code, "%s: %s", declared.Place(), fault.From(err).Message)
		}
		found.add(Workspace.of(declared.ID), fmt.Sprintf("%s (writes: %s)", declared.Place(), declared.Writes), err)
		checkTasks(ctx, found, set, declared)
	}
}

func checkPasskeys(home *app.App, found *Diagnosis) {
	if home.Config.TeamAddress() != "" {
		return // each person adds their own, and the host needs none
	}
	ring, required, err := home.Passkeys()
	switch {
	case err == nil && required && len(ring.Keys) == 0:
		found.add(Passkeys.check(), "", fault.New(fault.ApprovalRequired,
			"The policy requires one, and none is enrolled. Run `remit passkey add`."))
	case err != nil || len(ring.Keys) > 0:
		found.add(Passkeys.check(), text.Count(len(ring.Keys), "key")+" enrolled", err)
	}
}

// checkRoutines warns of each routine that has stopped.
func checkRoutines(home *app.App, found *Diagnosis) {
	routines, err := home.RecordsSession(&audit.Entry{}).Routines()
	if err != nil {
		found.add(Routines.check(), "", err)
	}
	for _, r := range routines {
		if r.Stopped != "" {
			found.warn(Routines.about(r.Name), routine.StoppedNote(r))
		}
	}
}
