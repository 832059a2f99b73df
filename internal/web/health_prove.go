package web

import (
	"remit/internal/doctor"
	"remit/internal/doctor/proof"
	"remit/internal/fault"
	"remit/internal/policy"
)

// provableWorkspaces returns the ids of the local workspaces that may be changed. There are none while the policy is
// not trusted, which the checks report.
func (s *Server) provableWorkspaces() (ids []string) {
	set, err := s.home.Workspaces()
	if err != nil {
		return nil
	}
	for _, declared := range set.Policy.OfKind(policy.Local) {
		if declared.Writes != policy.WritesOff {
			ids = append(ids, declared.ID)
		}
	}
	return ids
}

type proveRequest struct {
	Workspace string `json:"workspace"`
}

// prove is `remit doctor --prove`.
func (s *Server) prove(ex *exchange, in proveRequest) (htmlPart, error) {
	if in.Workspace == "" {
		return htmlPart{}, fault.New(fault.InvalidArgument, "No folder was chosen. Reload the page.")
	}
	found, err := doctor.Prove(ex.Context(), s.home, &ex.entry, in.Workspace)
	if err != nil {
		return htmlPart{}, err
	}
	var view healthView
	for _, check := range found.Checks {
		if check.Topic != doctor.Leftover { // the page's own checks list those
			view.add(check)
		}
	}
	html, err := fragment("proof", view)
	return htmlPart{HTML: html}, err
}

type clearRequest struct {
	Leftover string `json:"leftover"`
}

// clearLeftover destroys what a killed proof left.
func (s *Server) clearLeftover(ex *exchange, in clearRequest) (empty, error) {
	ex.entry.Subject = in.Leftover
	return empty{}, proof.Clear(ex.Context(), s.home, in.Leftover)
}
