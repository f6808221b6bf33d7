package matcher

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/sorting"
)

// An echo is a line of a lesser report that a fuller one has too, under another identity. It counts as repeated.

// echoKey is what two reports say alike of a line that belongs to no payment. Lines that share
// one are judged together. It is empty where the line's identity is the same in every report.
func (a *account) echoKey(r *record.Line) string {
	switch {
	case r.Kind.OfBank():
		return r.Account + " " + r.At.String() + " " + r.Gross.String()
	case a == nil:
		return ""
	case a.Format == settings.PayPal:
		transaction, _, _ := strings.Cut(r.Identity, "|")
		return transaction
	case a.Format == settings.Checkout:
		return cmp.Or(r.ParentIDs[0], r.Batch)
	}
	return ""
}

// setEchoesAside takes the lines that pass a test out of the payment.
func (j *judge) setEchoesAside(isEcho func(*record.Line) bool) {
	kept := j.Lines[:0]
	for i := range j.Lines {
		if isEcho(&j.Lines[i]) {
			j.echoes = append(j.echoes, j.Lines[i])
		} else {
			kept = append(kept, j.Lines[i])
		}
	}
	j.Lines = kept
}

// movement is what two reports of one provider say alike of a line.
type movement struct {
	lineKey
	gross money.Money
}

// movementOf also tells whether the line is from the lesser report: PayPal's activity download has
// no batches, and Checkout.com's settlement breakdown no ids of actions.
func (j *judge) movementOf(r *record.Line) (m movement, lesser bool) {
	a := j.account(r.Account)
	m = movement{lineKey{r.Account, a.echoKey(r)}, r.Gross}
	if a != nil && a.Format == settings.PayPal {
		return m, r.Batch == ""
	}
	return m, m.identity != "" && r.OwnID == ""
}

func (j *judge) separateProvidersEchoes() {
	type feesInBatch struct {
		lineKey
		batch string
	}
	var fuller map[movement]int
	var itemized map[feesInBatch]bool
	for i := range j.Lines {
		r := &j.Lines[i]
		if m, lesser := j.movementOf(r); !lesser && m.identity != "" {
			fuller = put(fuller, m, fuller[m]+1)
			if r.Kind == record.Fee {
				itemized = put(itemized, feesInBatch{m.lineKey, r.Batch}, true)
			}
		}
	}
	j.setEchoesAside(func(r *record.Line) bool {
		m, lesser := j.movementOf(r)
		if lesser && fuller[m] > 0 {
			fuller[m]--
			return true
		}
		// One row of the breakdown sums up the fees that are several actions, of which some name no batch.
		sumsUpFees := lesser && r.Kind == record.Fee && r.Gross.Amount.IsZero()
		return sumsUpFees && (itemized[feesInBatch{m.lineKey, r.Batch}] || itemized[feesInBatch{m.lineKey, ""}])
	})
}

// statementForm is one format's view of one bank account. ending is empty if it gives no number.
type statementForm struct{ format, ending string }

// separateBanksEchoes is given a bank's entries of one day and amount. Each format lists them all,
// so the one that has the most of them is believed.
func (j *judge) separateBanksEchoes() {
	formOf := func(r *record.Line) statementForm { return statementForm{j.sources[r.Source].Format, r.Batch} }
	entries, words := map[statementForm][]*record.Line{}, map[statementForm]int{}
	for i := range j.Lines {
		r := &j.Lines[i]
		form := formOf(r)
		entries[form] = append(entries[form], r)
		words[form] += len(r.MerchantRefs[0])
	}
	forms := slices.SortedFunc(maps.Keys(entries), func(a, b statementForm) int {
		return cmp.Or(len(entries[b])-len(entries[a]), sorting.TrueFirst(a.ending != "", b.ending != ""), words[b]-words[a],
			cmp.Compare(a.format, b.format), cmp.Compare(a.ending, b.ending))
	})
	believed, echoed := map[string][]*record.Line{}, map[statementForm]bool{}
	for i, form := range forms {
		same := believed[form.ending]
		if same == nil && i > 0 && (form.ending == "" || forms[0].ending == "") {
			same = entries[forms[0]]
		}
		if same == nil {
			believed[form.ending] = entries[form]
			continue
		}
		echoed[form] = true
		if len(same) == 1 {
			addBanksWords(same[0], entries[form][0])
		}
	}
	j.setEchoesAside(func(r *record.Line) bool { return echoed[formOf(r)] })
}

// addBanksWords keeps what only the echo says of an entry, since each format cuts the text in its own way.
func addBanksWords(entry, echo *record.Line) {
	entry.MerchantRefs[0] = strings.TrimSpace(entry.MerchantRefs[0] + " " + echo.MerchantRefs[0])
	entry.Type = cmp.Or(entry.Type, echo.Type)
}
