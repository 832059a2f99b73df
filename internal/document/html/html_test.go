package html

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"remit/internal/document"
	"remit/internal/fault"
)

func extract(source, encoding string) (document.Text, error) {
	src := io.NewSectionReader(strings.NewReader(source), 0, int64(len(source)))
	limits := document.Limits{DocumentBytes: 1 << 20, InflatedBytes: 8 << 20}
	return Extract(src, document.Options{Encoding: encoding}, limits)
}

func dataAddress(width, height int) string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))) // writing to memory cannot fail
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}

// receipt is laid out as shops' mail is, in tables within tables.
const receipt = `<div style="display:none;max-height:0">Save 20% &zwnj;&nbsp;</div>
<table role="presentation"><tr><td width="20">&nbsp;</td><td style="font-size:0px"><table>
<tr><td><div style="font-size:14px"><h1>Your order</h1></div></td></tr>
<tr><td style="font-size:14px"><table><tr><td><img src="a.png"></td>
  <td><table><tr><td>Kettle</td></tr><tr><td>Qty 2</td></tr></table></td><td><s>£50.00</s> £40.00</td></tr></table></td></tr>
<tr><td><table role="presentation"><tr><td>Delivery<br>VAT</td><td></td><td>Free<br>£8.00</td></tr></table></td></tr>
<tr><td><table><tr><th><table><tr><th><h3>Total</h3></th></tr></table></th>
  <th><table><tr><th><h3>£48.00</h3></th></tr></table></th></tr></table></td></tr>
</table></td></tr></table>`

var pages = map[string]struct{ source, encoding, want, caveat string }{
	"title and links": {
		source: `<title>A &amp; B</title><style>p{}</style><p><a href="/x">in</a> <a href="data:a">no</a><script>a()</script>`,
		want:   "Title: A & B\n\n[in](/x) no",
	},
	"marks": {
		source: `<style>.p .old{text-decoration:line-through}</style><p class=p><b class=old>3</b>6 10<sup>6</sup>` +
			` H<span style="vertical-align:sub">2</span>O <font face=Symbol>m</font>g <b class=new>x</b>`,
		want: "~~3~~6 10^6^ H~2~O μg x",
	},
	"picture": {
		source: `<a href="https://a.example"><img alt="Track" src="data:image/png;base64,AA"></a>`,
		want:   "[[Image: Track]](https://a.example)",
	},
	"form": {
		source: `<input type=checkbox checked>Pets <input type=radio>No Rent:<input value=900>` +
			`<input type=password value=p><input type=hidden value=h><select><option>A<option selected>B</select>`,
		want: "☒ Pets ☐ No Rent: 900 B",
	},
	"formula":         {source: `<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>`, want: "1/(x^2)"},
	"list":            {source: `<ol type=a start=2><li>x<li>y</ol>`, want: "b. x\nc. y"},
	"letters after z": {source: `<ol type=A start=26><li>x<li>y<li>z</ol>`, want: "Z. x\nAA. y\nAB. z"},
	"keywords that start with a hyphen": {
		source: `<p style="font-size:-webkit-xxx-large">a<p style="font:-apple-system-body">b` +
			`<p style="height:-webkit-fill-available;overflow:hidden">c`,
		want: "a\n\nb\n\nc",
	},
	"a style sheet for print in XHTML": {
		source: `<title/><style media="print">p{display:none}</style><p>a</p>`,
		want:   "a",
	},
	"data table": {
		source: `<table><tr><th>Day<th>In<th>Out<tr><td rowspan=2>1<td><td>5<tr><td>a<br>b<td></table>`,
		want:   "| Day | In | Out |\n| --- | --- | --- |\n| 1 | | 5 |\n| | a b | |",
	},
	"data marked as layout": {
		source: `<table role=presentation><tr><td>Day<td>In<td>Out<tr><td>1<td><td>5</table>`,
		want:   "| Day | In | Out |\n| --- | --- | --- |\n| 1 | | 5 |",
	},
	"receipt": {
		source: receipt,
		want:   "# Your order\n\nKettle Qty 2 | ~~£50.00~~ £40.00\n\nDelivery | Free\nVAT | £8.00\n\nTotal | £48.00",
		caveat: "hides",
	},
	"rows without tables": {
		source: `<div style="display:flex"><span>Tax</span><span>2</span></div>` +
			`<div><table align=left><td>Total</table><table align=right><td>12</table></div>`,
		want: "Tax | 2\n\nTotal | 12",
	},
	"grid": {
		source: `<div style="display:grid;grid-template-columns:[day] minmax(0, 1fr) repeat(2, 5em)">` +
			`<b>Day</b> <b>In</b> <b>Out</b><i>1</i><i></i><i>12.50</i></div>`,
		want: "Day | In | Out\n\n1 |  | 12.50",
	},
	"grids whose rows are not known": {
		source: `<p style="display:grid"><b>1</b><b>2</b>` +
			`<p style="display:grid;grid-template-columns:repeat(auto-fit,9em)"><b>3</b><b>4</b>` +
			`<p style="display:grid;grid-template-columns:1fr 1fr"><b style="grid-column:span 2">5</b><b>6</b><b>7</b>`,
		want: "1\n\n2\n\n3 4\n\n5 6 7",
	},
	"flex": {
		source: `<p style="display:flex">Screws x 5<b>7.10</b><p><a style="display:inline-flex"><b>3</b><b>4</b></a>` +
			`<p style="display:flex;flex-direction:column"><b>1</b><b>2</b>`,
		want: "Screws x 5 7.10\n\n3 4\n\n1\n\n2",
	},
	"gaps": {
		source: `<p><b style="margin-right:40px">3</b>12.50<p>Total<b style="padding:0 0 0 1em">$5</b>` +
			`<p>2<img src=x.png>4<p>2<b style="float:right">4</b>` +
			`<p>(<b style="padding:9px">a</b>), <b style="padding:2px">b</b>s` +
			`<p>3<b style="float:right">.50</b>.`,
		want: "3 12.50\n\nTotal $5\n\n2 4\n\n2 4\n\n(a), bs\n\n3 .50.",
	},
	"cents": {
		source: `<p>$5<b style="position:relative;top:-.75em">49</b> $19<b style="font-size:60%;vertical-align:top">99</b>` +
			` <b style="position:relative;top:-1px">a</b> <b style="position:relative;top:-9px">nudged</b>`,
		want: "$5^49^ $19^99^ a nudged",
	},
	"digits of two sizes": {source: `$19<small>99</small>`, want: "$19 99", caveat: "styled apart"},
	"digits under a sheet that is not seen": {
		source: `<link rel=stylesheet href=a.css><b class=qty>3</b><b class=price>1<i>2</i>.50</b> <b class=a>W</b>ord`,
		want:   "3 12.50 Word",
		caveat: "styled apart",
	},
	"digits under a rule that is not known": {
		source: `<style>.cents::before{content:"."}</style>5<b class=cents>49</b>`,
		want:   "5 49",
		caveat: "styled apart",
	},
	"one number in pieces": {
		source: `<style>a:link{color:red} .b{color:red}</style><b class=a>20</b><b class=b>24</b> ` +
			`<b style="font-size:12px">1</b><i style="font-size:12px">5</i>`,
		want: "2024 15",
	},
	"pasted picture": {source: `a<img src="` + dataAddress(400, 600) + `">`, want: "a", caveat: "pictures that the HTML"},
	"logos": {
		source: `a<img width=90 src="` + dataAddress(400, 600) + `">` +
			`<img width=600 height=600 src="` + dataAddress(1, 1) + `">`,
		want: "a",
	},
	"hidden": {
		source: `<style>.tab{display:none} .tab.open{display:block} @media print{i{color:red} .s{display:none}}</style>` +
			`<p class=tab>a<p class="tab open">b<p class=s>c<p hidden>d<p style="font-size:1px">e` +
			`<p style="visibility:hidden">f<b style="visibility:visible">g</b><p style="opacity:0"><img alt=h>`,
		want:   "b\n\nc\n\ng",
		caveat: "hides",
	},
	"white on white": {
		source: `<p style="color:#FFF">a<p style="background:navy;color:white">b`,
		want:   "[hidden: a]\n\nb",
	},
	"scripts only": {source: `<div id=x></div><script src=a.js></script>`, caveat: "scripts"},
	"frames":       {source: `<frameset><frame src=a.html></frameset>`, caveat: "frames"},
	"XHTML":        {source: `<html><head><script src="a"/></head><body>text</body></html>`, want: "text"},
	"late UTF-8":   {source: strings.Repeat(" ", 2000) + "Grüße", want: "Grüße"},
	"declared":     {source: strings.Repeat(" ", 2000) + "<meta charset=windows-1251>\xc4\xe0", want: "Да"},
	"overridden":   {source: "<meta charset=utf-8>\xc4\xe0", encoding: "windows-1251", want: "Да"},
	"undeclared":   {source: "caf\xe9 \x80", want: "café €", caveat: "Windows-1252"},
	"misdeclared":  {source: "<meta charset=utf-8>caf\xe9", want: "caf\uFFFD", caveat: "not valid"},
}

func TestExtract(t *testing.T) {
	for name, test := range pages {
		t.Run(name, func(t *testing.T) {
			text, err := extract(test.source, test.encoding)
			if err != nil {
				t.Fatal(err)
			}
			if got := text.Sections[0].Text; got != test.want {
				t.Errorf("text = %q, want %q", got, test.want)
			}
			caveats := strings.Join(text.Caveats, " ")
			if !strings.Contains(caveats, test.caveat) || test.caveat == "" && caveats != "" {
				t.Errorf("caveats = %q, want %q", caveats, test.caveat)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]fault.Code{
		strings.Repeat("<div>", 600):  fault.LimitExceeded,
		strings.Repeat("<br>", 1<<16): fault.LimitExceeded,
		strings.Repeat("a", 1<<20+1):  fault.LimitExceeded,
		"\x01\x00\x00\x00":            fault.UnsupportedFormat,
	} {
		if _, err := extract(source, ""); !fault.Is(err, want) {
			t.Errorf("%.20q: %v, want %s", source, err, want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, test := range pages {
		f.Add(test.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if text, err := extract(source, ""); err == nil && !utf8.ValidString(text.Sections[0].Text) {
			t.Errorf("the text is not UTF-8: %q", text.Sections[0].Text)
		}
	})
}
