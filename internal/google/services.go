package google

import "remit/internal/policy"

// ServicesOf returns the services that a policy's workspaces need.
func ServicesOf(p *policy.Policy) (services []Service) {
	if len(p.OfKind(policy.Drive)) > 0 {
		services = append(services, DriveService)
	}
	if len(p.OfKind(policy.Sheets)) > 0 {
		services = append(services, SheetsService)
	}
	return services
}
