package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/paidonce/paidonce/internal/seal"
)

// ReportName says which report a seal or a sign-off is of.
func ReportName(s seal.Seal) string {
	switch {
	case s.Text(seal.Period) != "":
		return "period " + s.Text(seal.Period)
	case s.Text(seal.Run) != "":
		return "run " + s.Text(seal.Run)
	}
	return "a check"
}

// DescribeSignOff says who signed what, and when.
func DescribeSignOff(s seal.Seal) string {
	text := fmt.Sprintf("%s signed %s as %s at %s, under the account %s.", s.Text(seal.By), ReportName(s), s.Text(seal.Role), s.Text(seal.At), s.Text(seal.OSUser))
	if note := s.Text(seal.Note); note != "" {
		text += " Note: " + note
	}
	return text
}

// readSignOffs returns those of this report, in order.
func (v *verifier) readSignOffs() (signOffs []seal.Seal) {
	names, workbook := seal.Report, workbookName
	if v.seal.Kind() == seal.OfPeriod {
		names, workbook = seal.Evidence, PeriodWorkbook
	}
	for _, name := range v.Names(signOffFolder) {
		text, err := v.Bytes(name)
		if s := seal.Seal(text); err != nil || s.Kind() != seal.OfSignOff || !s.States(names, v.seal.Digest()) {
			v.damaged("%s is not a sign-off of this report and these records.", name)
		} else {
			signOffs = append(signOffs, s)
		}
	}
	slices.SortFunc(signOffs, func(a, b seal.Seal) int { return cmp.Compare(a.Number(seal.Link), b.Number(seal.Link)) })
	for _, s := range signOffs {
		text := DescribeSignOff(s)
		if !s.States(seal.Workbook, v.Reader.Digest(workbook)) {
			text += " The workbook that was signed is not byte for byte the one in this bundle."
		}
		v.SignOffs = append(v.SignOffs, text)
	}
	return signOffs
}

// checkDigest accepts the seal's digest, the one that a period's report prints, and the head that a sign-off printed.
func (v *verifier) checkDigest(expected seal.Digest, signOffs []seal.Seal) {
	matches, anchor, covered := expected == v.seal.Digest(), expected, 0
	for _, s := range slices.Backward(signOffs) {
		if s.Digest() == anchor {
			matches, anchor, covered = true, seal.Digest(s.Text(seal.Follows)), covered+1
		}
	}
	if covered > 0 && anchor != "" {
		v.damaged("What %s holds is not the sign-off that came before the one whose head was given.", signOffFolder)
	}
	if covered < len(signOffs) {
		v.trust("The sign-offs that came after the digest. The head that the last of them printed covers them all.")
	}
	switch {
	case expected == "":
		v.trust("That this is the bundle of the report that was sent or signed. A forger can rebuild a consistent one, so give --digest.")
		return
	case !matches && expected == v.Verification.Digest:
		matches = true
		v.trust("The details of records that change no figure. The digest given covers the figures, files, settings and decisions; the head that a sign-off printed covers every record.")
	case !matches:
		v.differ("The digest is %s, and the one given is %s: this is another report, or it was rebuilt, or it was bundled before it was signed.", v.Verification.Digest, expected)
	}
	v.DigestMatches = &matches
}
