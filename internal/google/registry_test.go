package google_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"remit/internal/google"
)

func TestRegistryAgreesWithTheDiscoveryDocuments(t *testing.T) {
	for name, service := range google.Registry {
		methods := service.Document().Methods
		for _, listed := range slices.Concat(service.Reads, service.Writes) {
			switch method := methods[listed]; {
			case method == nil:
				t.Errorf("%s has no method %s", name, listed)
			case method.Parameters[service.Resource] == nil && !strings.HasSuffix(listed, ".create"):
				t.Errorf("%s has no %s to check", listed, service.Resource)
			case service.OnlyReads(listed) && !slices.ContainsFunc(method.Scopes, func(scope string) bool { return strings.HasSuffix(scope, "readonly") }) &&
				method.HTTPMethod != http.MethodGet && !strings.Contains(listed, "etByDataFilter") && !strings.HasSuffix(listed, ".search"):
				t.Errorf("%s may write", listed)
			}
		}
	}
	sheets := google.Registry[google.SheetsService]
	if listed, all := len(sheets.Reads)+len(sheets.Writes), len(sheets.Document().Methods); listed != all {
		t.Errorf("%d of Sheets' %d methods are classified", listed, all)
	}
}
