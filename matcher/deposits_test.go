package matcher_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// with adds to the scenario's settings. Its first lines may continue the ledger's.
func (s *scenario) with(more string) *scenario {
	s.tb.Helper()
	var err error
	if s.in.Settings, err = settings.Parse([]byte(scenarioSettings+more), "paidonce.yaml"); err != nil {
		s.tb.Fatal(err)
	}
	return s
}

// bankDay is the start of a day, counted from day zero.
func bankDay(number string) record.Time {
	d, _ := time.ParseDuration(number + "h")
	return dayZero.Add(24*d - 12*time.Hour)
}

// bankScenario is a scenario that also has:
//
//	statement FIRST_DAY LAST_DAY [OPENING CLOSING]
//	bank DAY AMOUNT [WORDS]   (negative for a debit; the word "reversal" marks one, and "from:X" is the rest of its text)
//	unreadable
//	ties STATUS/TIE ...
//
// Without a statement, one covers all the time.
func bankScenario(t *testing.T, text string) (s *scenario, ties []string) {
	s = newScenario(t, "").with("banks: {main: {files: bank/, accounts: stripe, arrives_within: 3}}").covered()
	if !strings.Contains(text, "statement") {
		text += "\nstatement -7 19"
	}
	for n, row := range strings.Split(text, "\n") {
		switch w := append(strings.Fields(row), ""); w[0] {
		case "no_statement":
		case "statement":
			st := record.Statement{Currency: s.money("0").Currency, Span: record.Span{From: bankDay(w[1]), To: bankDay(w[2]).Add(24*time.Hour) - 1}}
			if st.HasBalances = len(w) > 4; st.HasBalances {
				st.Opening, st.Closing = s.money(w[3]).Amount, s.money(w[4]).Amount
			}
			s.source(record.Lines, "main", w[1]).Statements = []record.Statement{st}
		case "unreadable":
			s.source(record.Lines, "main", "bad").Problems = []record.Problem{{Fault: record.FaultFormat, Text: "it is a picture", Remedy: "Replace it."}}
		case "bank":
			words, payer, _ := strings.Cut(strings.Join(w[3:], " "), "from:")
			r := record.Line{Origin: s.origin(record.Lines, "main", nil), At: bankDay(w[1]), Account: "main", Identity: fmt.Sprint("b", n), Kind: record.Credit, Gross: s.money(w[2])}
			r.Amount, r.MerchantRefs = r.Gross.Abs(), [2]string{strings.Join(slices.Collect(record.ReferenceWords(words)), " "), payer}
			if r.Gross.Amount.Sign() < 0 {
				r.Kind = record.Debit
			}
			if strings.Contains(words, "reversal") {
				r.Type = record.BankReversal
			}
			s.set.AddLine(&r)
		case "ties":
			ties = w[1 : len(w)-1]
		default:
			s.add(row)
		}
	}
	return s, ties
}

func TestDepositsAgainstTheBank(t *testing.T) {
	for _, part := range strings.Split(depositCases, "\n-- ")[1:] {
		name, body, _ := strings.Cut(part, "\n")
		t.Run(name, func(t *testing.T) {
			s, want := bankScenario(t, body)
			var got []string
			for _, d := range s.check().Bank.Deposits {
				got = append(got, strings.TrimSuffix(string(d.Arrival)+"/"+string(d.Tie), "/"))
			}
			if !slices.Equal(got, want) {
				t.Errorf("the deposits are %q, want %q", got, want)
			}
		})
	}
}

const depositCases = `
-- a reference ties, whatever its case and punctuation, and before an equal amount
line deposit po_1AbCdEfGh 100
bank 1 100 from:someone
bank 2 100 STRIPE PO.1ABCDEFGH
ties arrived/reference
-- a reference is found inside a longer word
line deposit TX1234567890XT 100
bank 1 100 ADYENTX1234567890XTBATCH7
ties arrived/reference
-- a unique amount and date ties, and other credits raise nothing
line deposit po_1 100
bank 1 100
bank 1 99
bank 15 100
bank 2 -100
ties arrived/amount_and_date
-- a credit from before the deposit is not its own
line deposit po_1 100
bank -3 100
want missing_deposit not_arrived 100
ties missing
-- a late credit clears it
line deposit po_1 100
bank 12 100
ties arrived/amount_and_date
-- equal deposits are not told apart
line deposit po_1 100
line deposit po_2 100 at=1h
bank 1 100
bank 2 100
ties arrived/among_equals arrived/among_equals
-- one credit does not serve two equal deposits
line deposit po_1 100
line deposit po_2 100 at=1h
bank 1 100
want missing_deposit not_arrived 100
ties arrived/among_equals missing
-- a weekly deposit of one amount does not hide a lost one
line deposit po_1 100
line deposit po_2 100 at=168h
bank 8 100
want missing_deposit not_arrived 100
ties missing arrived/amount_and_date
-- short
line deposit po_1AbCdEfGh 100
bank 1 85 1ABCDEFGH
want deposit_mismatch short 15
ties short/reference
-- over
line deposit po_1AbCdEfGh 100
bank 1 101 1ABCDEFGH
want deposit_mismatch over 1
ties over/reference
-- in two parts
line deposit po_1AbCdEfGh 100
bank 1 50 1ABCDEFGH
bank 2 50 1ABCDEFGH
ties arrived/reference
-- two in one credit
line deposit po_1AbCdEfGh 100
line deposit po_2AbCdEfGh 30 at=1h
bank 1 130 1ABCDEFGH 2ABCDEFGH
ties arrived/reference arrived/reference
-- converted by the bank
line deposit po_1AbCdEfGh 100EUR
bank 1 108 1ABCDEFGH
ties arrived/reference
-- twice
line deposit po_1AbCdEfGh 100
bank 1 100 1ABCDEFGH
bank 9 100 1ABCDEFGH
want duplicate_deposit credited_twice 100
ties twice/reference
-- twice, and put right
line deposit po_1AbCdEfGh 100
bank 1 100 1ABCDEFGH
bank 2 100 1ABCDEFGH
bank 3 -100 reversal
ties arrived/reference
-- twice without a reference is suspected from equal text
line deposit po_1 100
bank 1 100 from:stripe
bank 2 100 from:stripe
want duplicate_deposit equal_credit 100
ties twice/among_equals
-- an equal credit from someone else is no repeat
line deposit po_1 100
bank 1 100 from:stripe
bank 2 100 from:tenant
ties arrived/among_equals
-- bounced, and sent again
line deposit po_1 100
line deposit po_1 100 gross=-100 n=back at=48h
line deposit po_2 100 at=72h
bank 4 100
ties returned arrived/amount_and_date
-- bounced under another id, after the bank took it back
line deposit po_1AbCdEfGh 100
line deposit back 100 gross=-100 at=96h
bank 1 100 1ABCDEFGH
bank 2 -100 1ABCDEFGH
ties returned
-- taken back, and never returned
line deposit po_1AbCdEfGh 100
bank 1 100 1ABCDEFGH
bank 2 -100 1ABCDEFGH
want missing_deposit reversed 100
ties missing
-- not due yet
line deposit po_1 100 at=432h
ties waiting
-- late statements leave deposits waiting
statement -7 1
line deposit po_1 100
line deposit po_2 200 at=48h
want missing_file late
ties waiting waiting
-- old statements are not late while nothing waits for them
statement -7 3
line deposit po_1 100
want missing_deposit not_arrived 100
ties missing
-- none at all
no_statement
line deposit po_1 100
want missing_file late
ties waiting
-- an unreadable one
unreadable
line deposit po_1 100
want unreadable_file format
ties waiting
-- a break in the balances holds back only the deposits near it
statement -7 0 0 50
statement 2 19 150 150
line deposit po_1 100
line deposit po_2 200 at=168h
want missing_file gap
want missing_deposit not_arrived 200
ties waiting missing
-- days without a statement are no gap if the balances agree
statement -7 0 0 50
statement 6 19 50 50
line deposit po_1 100
want missing_deposit not_arrived 100
ties missing
-- without balances, such days are a gap if a deposit may lie in them
statement -7 0
statement 2 19
line deposit po_1 100
want missing_file gap
ties waiting
-- and otherwise not
statement -7 0
statement 2 19
line deposit po_1 100
bank 2 100
ties arrived/amount_and_date
-- nothing before the first statement, before since, in another currency or on another account
statement 5 19
line deposit po_0 100 at=-300h
line deposit po_1 100
line deposit po_2 100EUR at=200h
line deposit po_3 100 at=200h on=adyen
ties not_checked not_checked not_checked`

func notRunOn(r *result.Result, check, account string) bool {
	return slices.ContainsFunc(r.NotRun, func(n result.NotRun) bool { return strings.Contains(n.Check, check) && n.Account == account })
}

func TestTheReportSaysWhereTheBankWasNotChecked(t *testing.T) {
	if r := newScenario(t, "line deposit po_1 100").covered().check(); !notRunOn(r, "bank", "") || r.Bank != nil {
		t.Errorf("without a bank: %v", r.NotRun)
	}
	s, _ := bankScenario(t, "line deposit po_1 100\nbank 1 100")
	if r := s.check(); notRunOn(r, "bank", "") || notRunOn(r, "bank", "stripe") || !notRunOn(r, "bank", "adyen") {
		t.Errorf("with a bank for stripe: %v", r.NotRun)
	}
}

func TestSummaryLedgers(t *testing.T) {
	const sales = `
attempt a1 i1 sale succeeded 60 ref=ch_1
line charge ch_1 60 at=24h batch=b1
attempt a2 i2 sale succeeded 40 ref=ch_2
line charge ch_2 40 at=25h batch=b1
line deposit po_1 100 at=48h batch=b1
line fee first 1 at=-100h
journal j0 po_1 -100 against=bank at=48h
`
	for _, c := range []struct{ name, mode, text string }{
		{"a day as booked", "day", "journal j1 - 100"},
		{"a day as settled", "day", "journal j1 - 100 at=26h"},
		{"a day named by its journal", "day", "journal j1 sales-20260908 100 at=100h"},
		{"posted the next morning", "next_day", "journal j1 - 100 at=20h"},
		{"a missing day", "day", "want missing_posting day_total 100"},
		{"a wrong day", "day", "journal j1 - 90\nwant posting_mismatch day_total 10"},
		{"a corrected day", "day", "journal j1 - 90\njournal j2 2026-09-08 10 at=200h"},
		{"a day twice", "day", "journal j1 - 100\njournal j2 - 100\nwant duplicate_posting day_total 100"},
		{"an unbalanced day is one finding", "day", "journal j1 - 90 credit=100\nwant unbalanced_journal legs 10"},
		{"a recent day waits", "day", "journal j1 - 100\nattempt a3 i3 sale succeeded 5 ref=ch_3 at=470h"},
		{"a batch", "batch", "journal j1 b1 100 at=50h"},
		{"a missing batch", "batch", "want missing_posting batch_total 100"},
		{"a wrong batch", "batch", "journal j1 b1 101 at=50h\nwant posting_mismatch batch_total 1"},
		{"no such batch", "batch", "journal j1 b1 100 at=50h\njournal j2 b9 7 at=50h\nwant orphan_posting batch_total 7"},
		{"a batch whose file may yet come", "batch", "journal j1 b1 100 at=50h\njournal j2 b9 7 at=470h"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newScenario(t, sales+c.text).with("  summary: {stripe: " + c.mode + "}").covered().check()
			if !notRunOn(r, "for each payment", "stripe") || len(r.LedgerTotals) == 0 {
				t.Errorf("not run: %v; totals: %v", r.NotRun, r.LedgerTotals)
			}
		})
	}
}

func TestFeesAgainstTheSchedule(t *testing.T) {
	const schedule = `fees:
  stripe:
    - {rate: 2.9%, fixed: 0.30, currency: USD}
    - {rate: 2%, fixed: 0.30, currency: USD, from: 2026-09-15}
    - {rate: 0.8%, currency: USD, method: ACH, allowance: 0}
    - {rate: 3.6%, currency: JPY, until: 2026-09-14}`
	for _, c := range []struct{ name, amount, gross, fee, options, claim string }{
		{"at the price", "100", "", "3.20", "method=card", ""},
		{"below it", "100", "", "1", "method=card", ""},
		{"rounded up from 0.59029", "10.01", "", "0.60", "method=card", ""},
		{"past the allowance", "10.01", "", "0.61", "method=card", "0.02"},
		{"a later price", "100", "", "3.20", "method=card at=200h", "0.90"},
		{"a method's price, with no allowance", "100", "", "0.80000001", "method=ach at=200h", "0.00000001"},
		{"a currency without decimals", "1013JPY", "", "38", "", "2JPY"},
		{"a price that has ended", "1013JPY", "", "380", "at=200h", ""},
		{"an unknown method that could matter", "100", "", "9", "", ""},
		{"a converted charge", "100EUR", "108", "9", "method=card", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScenario(t, "").with(schedule).covered()
			_, at, _ := strings.Cut(c.options, "at=")
			for _, id := range []string{"1", "2"} {
				s.add(fmt.Sprintf("attempt a%s i%[1]s sale succeeded %s ref=ch_%[1]s %[3]s", id, c.amount, c.options))
				s.set.AddLine(&record.Line{
					Origin: s.origin(record.Lines, "stripe", nil), At: s.time(cmp.Or(at, "0s")), Account: "stripe", Identity: id, OwnID: "ch_" + id,
					Kind: record.Charge, Amount: s.money(c.amount), Gross: s.money(cmp.Or(c.gross, c.amount)), Fee: s.money(c.fee).Amount,
				})
			}
			if c.claim != "" {
				each := s.money(c.claim)
				s.want = []string{"fee_overcharge above_schedule " + each.Amount.Times(2).In(each.Currency).String()}
			}
			if r := s.check(); len(r.Fees) != 1 || r.Fees[0].Charges != 2 || (r.Fees[0].Price == "") != notRunOn(r, "fee_overcharge", "stripe") {
				t.Errorf("groups: %+v; not run: %v", r.Fees, r.NotRun)
			}
		})
	}
}

func TestABatchMayBePostedStraightToTheBank(t *testing.T) {
	s := newScenario(t, `attempt a1 i1 sale succeeded 100 ref=ch_1
line charge ch_1 100 batch=b1
line deposit po_1 100 at=48h batch=b1`).with("  summary: {stripe: batch}").covered()
	for journal, ref := range map[string]string{"j1": "b1", "j2": "a loan"} {
		for account, amount := range map[string]string{"bank": "97", "fees": "3", "revenue": "-100"} {
			s.set.AddEntry(&record.Entry{
				Origin: s.origin(record.Entries, "", nil), At: s.time("50h"), ID: journal + account, JournalID: journal, SourceRef: ref, LedgerAccount: account, Amount: s.money(amount),
			})
		}
	}
	if totals := s.check().LedgerTotals; len(totals) != 1 || totals[0].Outcome != result.Matched || !slices.Equal(totals[0].Journals, []string{"j1"}) {
		t.Errorf("the totals are %+v", totals)
	}
}
