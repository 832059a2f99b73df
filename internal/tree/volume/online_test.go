package volume

import "testing"

func TestMacPlaceholders(t *testing.T) {
	const compressed, tracked = 0x20, 0x40
	if !IsDataless(0x40000000|compressed|tracked) || IsDataless(compressed|tracked) {
		t.Error("only SF_DATALESS marks an item as online only")
	}
	for name, want := range map[string]string{
		".a.pdf.icloud": "a.pdf", "..profile.icloud": ".profile",
		"a.icloud": "", ".icloud": "", "..icloud": "", ".a": "",
	} {
		if got := ICloudStubFor(name); got != want {
			t.Errorf("%s stands for %q, want %q", name, got, want)
		}
	}
	if !IsICloudStub(".a.icloud", 160) || IsICloudStub(".a.icloud", 1<<20) {
		t.Error("only a small file is a stub")
	}
}

func TestWindowsItems(t *testing.T) {
	type verdict struct{ link, special, folder, cloud, online bool }
	for name, tt := range map[string]struct {
		item WindowsItem
		want verdict
	}{
		"plain file":              {item: WindowsItem{Attributes: 0x20}},
		"stale tag":               {item: WindowsItem{Attributes: 0x20, ReparseTag: 0xA000000C}},
		"pinned, tag hidden":      {item: WindowsItem{Attributes: 0x80020}},
		"unpinned but still here": {item: WindowsItem{Attributes: 0x100020}},
		"deduplicated":            {item: WindowsItem{Attributes: 0x620, ReparseTag: 0x80000013}},
		"compressed by WOF":       {item: WindowsItem{Attributes: 0x620, ReparseTag: 0x80000017}},
		"extended attributes":     {item: WindowsItem{Attributes: 0x40020, HasExtendedAttributes: true}},
		"recall on open":          {item: WindowsItem{Attributes: 0x40020}, want: verdict{online: true}},
		"online, tag hidden":      {item: WindowsItem{Attributes: 0x400020}, want: verdict{online: true}},
		"offline file":            {item: WindowsItem{Attributes: 0x1020}, want: verdict{online: true}},
		"offline folder":          {item: WindowsItem{Attributes: 0x1010}, want: verdict{folder: true}},
		"cloud file that is here": {
			item: WindowsItem{Attributes: 0x420, ReparseTag: 0x9000601A}, want: verdict{cloud: true},
		},
		"online cloud file": {
			item: WindowsItem{Attributes: 0x401620, ReparseTag: 0x9000001A}, want: verdict{cloud: true, online: true},
		},
		"unlisted cloud folder": {
			item: WindowsItem{Attributes: 0x400410, ReparseTag: 0x9000F01A},
			want: verdict{folder: true, cloud: true, online: true},
		},
		"junction":        {item: WindowsItem{Attributes: 0x410, ReparseTag: 0xA0000003}, want: verdict{link: true}},
		"offline symlink": {item: WindowsItem{Attributes: 0x1420, ReparseTag: 0xA000000C}, want: verdict{link: true}},
		"socket":          {item: WindowsItem{Attributes: 0x420, ReparseTag: 0x80000023}, want: verdict{special: true}},
	} {
		w := tt.item
		got := verdict{
			link: w.IsLink(), special: w.IsSpecial(), folder: w.IsFolder(),
			cloud: w.IsCloud(), online: w.IsOnlineOnly(),
		}
		if got != tt.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tt.want)
		}
	}
}

func TestWindowsIDs(t *testing.T) {
	if ntfs, fat := WindowsID(258, [16]byte{2, 1}), WindowsID(258, [16]byte{}); ntfs != "258" || fat != "258" {
		t.Errorf("an id that fits in 64 bits must stay the decimal index, got %s and %s", ntfs, fat)
	}
	first, second := WindowsID(258, [16]byte{0: 2, 8: 1}), WindowsID(258, [16]byte{0: 2, 8: 7})
	if MatchesID(first, second) || !MatchesID(first, first) {
		t.Errorf("on ReFS, %s and %s are two files", first, second)
	}
	if !MatchesID("258", first) || MatchesID("25", first) {
		t.Error("an index that an earlier release stored must match its own file only")
	}
	if !TraitsOf("fat32").UnstableIDs || !TraitsOf("exfat").UnstableIDs || TraitsOf("ntfs").UnstableIDs {
		t.Error("FAT's ids change with a move, and NTFS's do not")
	}
}

func TestFindSyncRoot(t *testing.T) {
	isMarked := func(folder string) bool { return folder == "/Users/a/Documents" }
	for folder, want := range map[string]SyncRoot{
		"C:/Users/a/OneDrive/Tax":            {Path: "C:/Users/a/OneDrive", Service: "OneDrive"},
		"C:/Users/a/OneDrive - Acme/Dropbox": {Path: "C:/Users/a/OneDrive - Acme", Service: "OneDrive"},
		"/home/a/Dropbox (Work)":             {Path: "/home/a/Dropbox (Work)", Service: "Dropbox"},
		"/Users/a/Library/Mobile Documents/x": {
			Path: "/Users/a/Library/Mobile Documents", Service: "iCloud Drive",
		},
		"/Users/a/Library/CloudStorage/Box-Box/2024": {Path: "/Users/a/Library/CloudStorage/Box-Box", Service: "Box"},
		"/Users/a/Documents/Tax":                     {Path: "/Users/a/Documents", Service: "a cloud service"},
		"/Users/a/Library/CloudStorage":              {},
		"/Users/a/Downloads/OneDrive_2024":           {},
		"/":                                          {},
	} {
		if got := FindSyncRoot(folder, isMarked); got != want {
			t.Errorf("%s: got %+v, want %+v", folder, got, want)
		}
	}
}
