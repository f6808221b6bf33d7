package matcher

import "slices"

// kinship says how closely two lines' ids tie them. Lower is closer.
type kinship uint8

const (
	sameOwnID kinship = iota
	childAndParent
	sameParent
	unrelated
)

func kinshipOf(child, l *line) kinship {
	switch {
	case child.account != l.account:
		return unrelated
	case l.OwnID != "" && child.OwnID == l.OwnID:
		return sameOwnID
	case child.hasParent(l.OwnID) || l.hasParent(child.OwnID):
		return childAndParent
	case child.hasParent(l.ParentIDs[0]) || child.hasParent(l.ParentIDs[1]):
		return sameParent
	}
	// Some reports give a refund no parent, though the merchant's attempt names one.
	if a := child.attempt; a != nil && a.PSPParentRef != "" && (a.PSPParentRef == l.OwnID || l.hasParent(a.PSPParentRef)) {
		return sameParent
	}
	return unrelated
}

// relatives finds the lines that may be kin to another, without trying all of a huge payment.
type relatives struct {
	all  []*line
	byID map[string][]*line
}

func newRelatives(lines []*line) relatives {
	r := relatives{all: lines}
	if len(lines) > smallPayment {
		for _, l := range lines {
			for _, id := range distinct([]string{l.OwnID, l.ParentIDs[0], l.ParentIDs[1]}) {
				r.byID = put(r.byID, id, append(r.byID[id], l))
			}
		}
	}
	return r
}

// of returns a new list of the candidates for a line.
func (r relatives) of(l *line) []*line {
	found := slices.Clone(around(r.all, l.at, lineTime))
	if r.byID != nil {
		for _, id := range [...]string{l.OwnID, l.ParentIDs[0], l.ParentIDs[1]} {
			found = append(found, around(r.byID[id], l.at, lineTime)...)
		}
	}
	return found
}
