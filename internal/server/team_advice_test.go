package server

import (
	"testing"
	"time"

	"remit/internal/approve"
	"remit/internal/audit"
	"remit/internal/identity/identitytest"
	"remit/internal/store"
)

func TestAnAgentIsToldPlainlyThatItsApprovalHasExpired(t *testing.T) {
	r := newTeam(t, identitytest.Shared(t), store.Database{})
	bot := r.tokenOf("bot")
	_, id := r.propose(bot, "budget")
	approveAt := func(when time.Time) {
		p, err := r.home.Log.Store.Proposal(id)
		must(t, err)
		shown, err := r.home.Engine.Load(p)
		must(t, err)
		log := r.home.Log
		log.Now = func() time.Time { return when }
		entry := log.Begin(audit.Review, "approve")
		entry.Principal = "sub:ann"
		consent := approve.Consent{Policy: r.server.trusted.Load(), TTL: 15 * time.Minute}
		_, err = approve.Grant(log, entry, shown, consent)
		must(t, err)
	}
	approveAt(time.Now().Add(-time.Hour))

	run := object{"proposal_id": id, "dry_run": false}
	plain := []string{"15 minutes after it was given", "approve it again", "approval.ttl", publicURL + "/plans/" + id}
	r.call(bot, "apply_proposal", run).is(200, "approval_invalid").is(200, plain...).lacks("`remit")
	r.call(bot, "get_proposal", object{"proposal_id": id}).is(200, plain...).lacks("`remit")
	approveAt(time.Now())
	r.call(bot, "apply_proposal", run).is(200, `"applied":true`).lacks("expired")
}

func TestAnAgentIsNotToldToRunTheOperatorsCommands(t *testing.T) {
	r := newTeam(t, identitytest.Shared(t), store.Database{})
	bot := r.tokenOf("bot")
	trash := object{"ops": []object{{"op": "trash", "path": "a.txt"}}}
	id := r.call(bot, "propose_operations", trash).is(200, "the operator prunes it").lacks("`remit").
		field("result.structuredContent.id")
	r.call(bot, "get_proposal", object{"proposal_id": "absent"}).is(200, "proposal_not_found").lacks("`remit")

	must(t, r.home.Log.Store.Update(store.Quick, func(tx store.Tx) error {
		p, err := tx.Proposal(id)
		if err != nil {
			return err
		}
		p.Status = store.Interrupted
		p.Failure = "It stopped. Then finish with `remit apply " + id + "`."
		return tx.UpdateProposal(p)
	}))
	for _, arguments := range []object{{}, {"proposal_id": id}} {
		r.call(bot, "get_proposal", arguments).is(200, "finish at "+publicURL+"/plans/"+id).lacks("`remit")
	}

	r.writeConfig(r.home.Dir, teamConfig+"deny: ['*.log']\n")
	r.roots(bot).is(200, "config_changed", "operator")
}
