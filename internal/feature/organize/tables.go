//nolint:misspell // the vocabulary is in several languages
package organize

import (
	"slices"
	"sync"
)

// A category is a format, such as images, or a subject, such as invoices.
type category struct {
	folder string     // the folder that is made for it, if none exists
	names  vocabulary // the names of folders that are meant for it, with the usual one first
	under  vocabulary // the names of existing folders in which its folder would be made

	extensions string // of a format

	types   []string   // the formats that a subject comes in, by folder
	words   vocabulary // the words that mark a subject in a name or a title
	unless  vocabulary // the phrases in which those words mean something else
	wording vocabulary // the phrases that are typical of its text
}

var categories = sync.OnceValue(func() []*category { return slices.Concat(subjects(), formats()) })

var byExtension = sync.OnceValue(func() map[string]*category {
	index := map[string]*category{}
	for _, format := range formats() {
		for ext := range setOf(format.extensions) {
			index[ext] = format
		}
	}
	return index
})

var formats = sync.OnceValue(func() []*category {
	return []*category{
		{
			folder: "Documents",
			names: phrases("documents, docs, pdfs, papers, paperwork, dokumente, documentos, documenti, " +
				"documenten, документы, 文档, 書類"),
			extensions: "pdf doc docx docm dot dotx odt ott rtf txt text md markdown rst adoc org pages tex " +
				"wpd wps xps oxps ps one gdoc",
		},
		{
			folder:     "Spreadsheets",
			names:      phrases("spreadsheets, sheets, excel, tabellen, tableurs, hojas de cálculo, planilhas"),
			extensions: "xls xlsx xlsm xlsb xlt xltx ods numbers csv tsv gsheet",
		},
		{
			folder: "Presentations",
			names: phrases(
				"presentations, slides, decks, slide decks, powerpoint, präsentationen, presentaciones"),
			extensions: "ppt pptx pptm pps ppsx potx odp keynote gslides",
		},
		{
			folder: "Images",
			names: phrases("images, pictures, photos, pics, img, photographs, bilder, fotos, imágenes, " +
				"imagens, immagini, фото, 图片, 写真"),
			extensions: "jpg jpeg jpe jfif png gif webp avif heic heif jxl bmp tif tiff svg ico icns dng cr2 " +
				"cr3 nef arw orf raf rw2",
		},
		{folder: "Design", names: phrases("design, artwork, graphics"),
			extensions: "psd psb ai eps indd xd fig sketch xcf kra afdesign afphoto procreate drawio excalidraw vsdx"},
		{folder: "Audio", names: phrases("audio, music, sounds, songs, musik, musique, música, музыка, 音乐, 音楽"),
			extensions: "mp3 m4a m4b aac wav flac ogg oga opus wma aif aiff amr ape mid midi m3u"},
		{folder: "Videos", names: phrases("videos, movies, films, clips, filme, películas, видео, 视频, 動画"),
			extensions: "mp4 m4v mov mkv avi wmv webm flv mpg mpeg 3gp m2ts mts ogv vob srt vtt ass ssa"},
		{folder: "Archives", names: phrases("archives, zips, compressed, zip files"),
			extensions: "zip rar 7z tar tgz tbz2 txz gz bz2 xz zst lz lz4 cab tar.gz tar.bz2 tar.xz tar.zst"},
		{
			folder: "Installers",
			names:  phrases(software),
			extensions: "exe msi msix msixbundle appx dmg pkg deb rpm appimage flatpak flatpakref snap apk " +
				"ipa run vsix xpi crx pkg.tar.zst",
		},
		{folder: "Disk Images", names: phrases("disk images, isos, vms, virtual machines"),
			extensions: "iso img img.xz img.gz vhd vhdx vmdk vdi qcow2 ova"},
		{folder: "E-books", names: phrases("ebooks, books, reading, kindle, bücher, livres, libros, livros, книги"),
			extensions: "epub mobi azw azw3 kfx fb2 fb2.zip djvu cbz cbr acsm"},
		{
			folder: "Code",
			names:  phrases("code, scripts, source code, snippets"),
			extensions: "go py ipynb js mjs cjs jsx ts tsx java kt scala c h cc cpp hpp cs rs rb php pl " +
				"swift lua r jl dart hs ex zig sh bash zsh fish ps1 bat cmd sql css scss vue svelte tf proto " +
				"sol patch diff jar whl",
		},
		{
			folder: "Data",
			names:  phrases("data, datasets, exports, daten, données, datos"),
			extensions: "json jsonl ndjson xml yaml yml toml parquet avro feather sqlite sqlite3 db h5 hdf5 " +
				"npy npz pkl mat sav dta rds geojson gpx kml kmz har log csv.gz json.gz jsonl.gz sql.gz log.gz",
		},
		{
			folder:     "Fonts",
			names:      phrases("fonts, typefaces, schriften, polices, fuentes"),
			extensions: "ttf otf ttc woff woff2",
		},
		{
			folder:     "Calendar",
			names:      phrases("calendar, invites, kalender, calendrier, calendario"),
			extensions: "ics ical vcs",
		},
		{folder: "Contacts", names: phrases("contacts, kontakte, contactos"), extensions: "vcf vcard"},
		{folder: "Email", names: phrases("email, mail"), extensions: "eml emlx msg mbox pst"},
		{
			folder:     "Web Pages",
			names:      phrases("web pages, saved pages, bookmarks"),
			extensions: "html htm mhtml mht webarchive webloc url",
		},
		{
			folder:     "3D Models",
			names:      phrases("3d models, 3d, 3d prints, 3d printing, cad"),
			extensions: "stl 3mf obj fbx glb gltf blend step stp dwg dxf gcode",
		},
		{folder: "Tickets", names: phrases("tickets, passes"), extensions: "pkpass"},
		{folder: "Torrents", names: phrases("torrents"), extensions: "torrent"},
	}
})

// formatFolders has the extensions that belong in a folder that is named for one file format, by the term
// for its name. Such a folder does not take the rest of its category: "PDFs" is no place for a Word file.
var formatFolders = sync.OnceValue(func() map[string]set {
	index := map[string]set{}
	for names, extensions := range map[string]string{
		"pdfs":            "pdf",
		"excel":           "xls xlsx xlsm xlsb xlt xltx csv",
		"powerpoint":      "ppt pptx pptm pps ppsx potx",
		"zips, zip files": "zip",
		"isos":            "iso",
		"kindle":          "mobi azw azw3 kfx epub",
	} {
		for _, term := range phrases(names) {
			index[term] = setOf(extensions)
		}
	}
	return index
})

var (
	written   = []string{"Documents", "Web Pages"}
	paperwork = []string{"Documents", "Web Pages", "Spreadsheets", "Images", "Email"}
)

const (
	software = "installers, software, programs, apps, setups, programme, logiciels, programas"
	finance  = "finance, financial, money, accounting, bookkeeping, finanzen, finanzas, comptabilité, buchhaltung"
)

// subjects is in order of precedence: a "tax invoice" is an invoice.
var subjects = sync.OnceValue(func() []*category {
	return []*category{
		{
			folder: "Invoices",
			names:  phrases("invoices, bills, rechnungen, factures, facturas, fatture, faturas, facturen, 发票, 請求書"),
			under:  phrases(finance),
			types:  paperwork,
			words: phrases("invoice, rechnung, rechnungen, stromrechnung, facture, factura, fattura, fatura, " +
				"factuur, faktura, счет фактура, 发票, 請求書, credit note, electricity bill, electric bill, " +
				"energy bill, gas bill, water bill, phone bill, mobile bill, internet bill, utility bill, " +
				"medical bill"),
			wording: phrases("invoice number, invoice no, invoice date, amount due, total due, balance due, " +
				"bill to, billed to, payment terms, rechnungsnummer, rechnungsdatum, rechnungsbetrag, " +
				"zahlbar bis, numéro de facture, total ttc, número de factura, base imponible"),
		},
		{
			folder: "Receipts",
			names:  phrases("receipts, quittungen, belege, reçus, recibos, ricevute"),
			under:  phrases(finance),
			types:  paperwork,
			words: phrases("receipt, quittung, kassenbon, beleg, reçu, recibo, ricevuta, scontrino, чек, 收据, " +
				"領収書, order confirmation, payment confirmation, bestellbestätigung"),
			unless: phrases("read receipt"),
			wording: phrases("thank you for your purchase, thank you for your order, thanks for your order, " +
				"amount paid, total paid, payment received, order number, card ending, paid with"),
		},
		{
			folder: "Payslips",
			names:  phrases("payslips, pay stubs, payroll, salary"),
			under:  phrases(finance),
			types:  paperwork,
			words: phrases("payslip, pay stub, salary slip, earnings statement, gehaltsabrechnung, " +
				"lohnabrechnung, bulletin de paie, fiche de paie, nómina, busta paga"),
			wording: phrases("gross pay, net pay, pay period"),
		},
		{
			folder: "Taxes",
			names:  phrases("taxes, tax returns, tax documents, steuer, steuern, impôts, impuestos"),
			under:  phrases(finance),
			types:  paperwork,
			words: phrases("tax, w2, w9, fw9, f1040, p60, p45, form 1040, form 1099, 1099 int, 1099 div, " +
				"1099 misc, 1099 nec, irs, hmrc, vat return, steuer, steuererklärung, steuerbescheid, " +
				"lohnsteuerbescheinigung, impôt, impuesto, imposto, declaración de la renta, 確定申告"),
			wording: phrases("tax year, tax return, taxable income, adjusted gross income, tax withheld, " +
				"internal revenue service, finanzamt"),
		},
		{
			folder: "Bank Statements",
			names:  phrases("bank statements, statements, bank, banking, kontoauszüge, relevés"),
			under:  phrases(finance),
			types:  paperwork,
			words: phrases("statement, estatement, stmt, estmt, kontoauszug, kontoauszüge, relevé de compte, " +
				"relevé bancaire, extracto bancario, estado de cuenta, estratto conto, extrato, выписка"),
			unless: phrases("personal statement, mission statement, problem statement, vision statement, " +
				"research statement, teaching statement, artist statement, witness statement, press statement, " +
				"privacy statement, thesis statement, impact statement, statement of work, statement of purpose"),
			wording: phrases("opening balance, closing balance, beginning balance, ending balance, " +
				"statement period, kontostand"),
		},
		{folder: "Insurance", names: phrases("insurance, versicherungen, assurances, seguros"), types: paperwork,
			words:   phrases("insurance, versicherung, versicherungsschein, attestation assurance, póliza, polizza"),
			wording: phrases("policy number, policyholder, sum insured")},
		{
			folder: "Contracts",
			names:  phrases("contracts, agreements, legal, verträge, contrats, contratos, contratti"),
			types:  paperwork,
			words: phrases("contract, agreement, nda, lease, tenancy, statement of work, offer letter, " +
				"vertrag, mietvertrag, arbeitsvertrag, kaufvertrag, contrat, contrato, contratto, договор, 合同, " +
				"契約書"),
			unless: phrases("smart contract, api contract, social contract, contract testing, dhcp"),
			wording: phrases("this agreement, the parties, hereinafter, governing law, in witness whereof, " +
				"by and between"),
		},
		{
			folder: "CVs",
			names:  phrases("cvs, resumes, job applications, job search, career, bewerbungen"),
			types:  written,
			words: phrases("cv, résumé, curriculum vitae, lebenslauf, cover letter, lettre de motivation, " +
				"резюме, 简历, 履歴書"),
			unless: phrases("open cv, cvs pharmacy"),
			wording: phrases("work experience, professional experience, employment history, " +
				"references available, berufserfahrung"),
		},
		{
			folder: "Travel",
			names:  phrases("travel, trips, flights, reisen, voyages, viajes"),
			types:  slices.Concat(paperwork, []string{"Tickets"}),
			words: phrases("boarding pass, boarding, eticket, itinerary, flight, plane ticket, train ticket, " +
				"rail ticket, bus ticket, booking confirmation, hotel booking, hotel reservation, " +
				"hotel confirmation, bordkarte, fahrkarte, flugticket, embarquement, billet de train, " +
				"embarque, 登机牌"),
			unless:  phrases("on boarding, off boarding, boarding school, flight simulator, flight manual, in flight"),
			wording: phrases("booking reference, passenger name, flight number, boarding time, departure time"),
		},
		{
			folder: "Tickets",
			names:  phrases("tickets, passes"),
			types:  paperwork,
			words:  phrases("ticket, eintrittskarte, billet, billete, biglietto"),
			unless: phrases("support, jira, bug, helpdesk, parking ticket, speeding"),
		},
		{
			folder: "Manuals",
			names:  phrases("manuals, guides, user guides, instructions, anleitungen, manuales"),
			types:  written,
			words: phrases("manual, user guide, users guide, owners guide, quick start, installation guide, " +
				"setup guide, assembly instructions, operating instructions, datasheet, handbuch, anleitung, " +
				"bedienungsanleitung, mode d'emploi, manuel d'utilisation, manuale, инструкция, 说明书, 説明書"),
			unless:  phrases("manual test, manual testing, manual steps"),
			wording: phrases("safety instructions, package contents, before first use"),
		},
		{
			folder: "Screenshots",
			names:  phrases("screenshots, screen captures, screen grabs, bildschirmfotos, captures d'écran"),
			types:  []string{"Images"},
			words: phrases("screenshot, screen capture, screen grab, cleanshot, bildschirmfoto, " +
				"capture d'écran, captura de pantalla, captura de tela, schermata, schermafbeelding, " +
				"снимок экрана, 截屏, 截图, スクリーン"),
		},
		{folder: "Installers", names: phrases(software), types: []string{"Archives"},
			words: phrases("setup, installer, amd64, x64, x86, arm64, aarch64, win64, win32")},
	}
})

// binaryMeanings maps an extension with two meanings to the one that it has when the file is not text.
var binaryMeanings = map[string]string{"ts": "mp4", "key": "keynote"}

// conventionalNames gives the extension that a name without one implies.
var conventionalNames = map[string]string{
	"makefile": "sh", "dockerfile": "sh", "gemfile": "rb", "rakefile": "rb", "vagrantfile": "rb", "jenkinsfile": "sh",
	"readme": "txt", "license": "txt", "changelog": "txt",
}

// sidecars gives the extensions of files that accompany another. Each may add to
// any file's whole name, or replace the extension of one in the formats listed.
var sidecars = sync.OnceValue(func() map[string][]string {
	index := map[string][]string{}
	for extensions, owners := range map[string][]string{
		"srt vtt ass ssa sub idx nfo thm": {"Videos"},
		"xmp aae pp3 mov":                 {"Images"}, // a .mov beside a photo is a Live Photo's video
		"lrc cue":                         {"Audio"},
		"mtl":                             {"3D Models"},
		"md5 sha1 sha256 sha512 sha256sum sig asc minisig": {"Disk Images", "Installers", "Archives"},
	} {
		for ext := range setOf(extensions) {
			index[ext] = owners
		}
	}
	return index
})

// generalFolders names folders that may hold files on any subject. vagueWords say nothing of a folder's purpose.
var (
	generalFolders = lazyPhrases(finance + ", personal, private, admin, home, household, work, business, " +
		"media, library, records, clients, customers, projects, school, university, sorted, privat, " +
		"arbeit, kunden")
	vagueWords = lazyPhrases("new, old, folder, untitled, misc, other, stuff, temp, tmp, test, copy, final, " +
		"draft, file, download, desktop, inbox, sorted, unsorted, backup, done, to, do, sort, the, " +
		"and, of, for, in, my, de, neuer, ordner, nouveau, dossier, nueva, carpeta")
)

// systemFiles has the folded names of the files that a file manager keeps for itself.
var systemFiles = set{"thumbs.db": true, "ehthumbs.db": true, "desktop.ini": true, "icon\r": true}

// What marks a folder as laid out by a program.
var (
	repositoryData = setOf(".git .hg .svn")
	pageAssets     = setOf("_files -dateien _fichiers _archivos _arquivos")
	bundles        = setOf("appdir pkg download") // besides those of tree.IsPackage
	projectMarks   = setOf("go.mod package.json cargo.toml pyproject.toml setup.py pyvenv.cfg pom.xml " +
		"build.gradle build.gradle.kts cmakelists.txt makefile configure gemfile composer.json " +
		"package.swift pubspec.yaml mix.exs node_modules license license.txt license.md license-mit " +
		"copying info.plist *.sln *.csproj *.xcodeproj *.dll")
)
