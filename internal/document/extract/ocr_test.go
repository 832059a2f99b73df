package extract

import (
	"strings"
	"testing"
)

func TestCombineGivesAStampOnce(t *testing.T) {
	for _, c := range []struct{ recognized, layer, want string }{
		{recognized: "Total 12\n\nScanned wlth an app", layer: "Scanned with an app", want: "Total 12\n\nScanned with an app"},
		{recognized: "Total 12   Received 3 May", layer: "Received 3 May", want: "Total 12   Received 3 May"},
		{recognized: "Total 1200", layer: "Total 1300", want: "Total 1200\n\nTotal 1300"},
		{recognized: "Paid\nPaid", layer: "Paid", want: "Paid\n\nPaid"},
		{recognized: "", layer: "Stamp", want: "Stamp"},
	} {
		if got := combine(c.recognized, c.layer); got != c.want {
			t.Errorf("%q over %q gave %q", c.layer, c.recognized, got)
		}
	}
}

func TestAMisreadKeyIsMaskedAcrossPages(t *testing.T) {
	var keys keyMasker
	got := keys.mask("intro\n—--- BEGIN RSA PRIVATE KEY--—-\nMIIEsecret vQIBAD]ANBgkq hkiG9w0B\n\nPage 1 of 2") +
		keys.mask("AQEFsecretAASCBKcwggSjAgEA AoIBAQC7\nsecret==\n--END RSA PRIVATE KEY-\nExtraordinarily longwinded")
	if strings.Contains(got, "secret") || !keys.found {
		t.Errorf("the key shows:\n%s", got)
	}
	for _, kept := range []string{"intro", "Page 1 of 2", "Extraordinarily longwinded"} {
		if !strings.Contains(got, kept) {
			t.Errorf("%q is lost:\n%s", kept, got)
		}
	}

	const mention = "A file that starts with BEGIN PRIVATE KEY\nmust never be sent by mail."
	if got := new(keyMasker).mask(mention); got != mention {
		t.Errorf("a mention became %q", got)
	}
}
