package reports

import (
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// The types in this file are part of the contract of result.json. docs/bank.md, docs/fees.md and docs/summary-ledgers.md describe them.

type jsonTieOuts struct {
	Deposits     []jsonDeposit     `json:"deposits,omitempty"`
	BankBalances []jsonBankBalance `json:"bank_balances,omitempty"`
	LedgerTotals []jsonLedgerTotal `json:"ledger_totals,omitempty"`
	FeeRates     []jsonFeeRate     `json:"fee_rates"`
	FeeGroups    []jsonFeeGroup    `json:"fee_groups,omitempty"`
}

type jsonDeposit struct {
	Account string      `json:"account"`
	ID      string      `json:"id"`
	At      record.Time `json:"at"`
	Due     record.Time `json:"due"`
	jsonMoney
	Status  result.Arrival `json:"status"`
	TiedBy  result.Tie     `json:"tied_by,omitempty"`
	Finding string         `json:"finding,omitempty"`
	Source  string         `json:"source"`
	Row     uint32         `json:"row"`
	Credits []jsonCredit   `json:"credits"`
}

type jsonCredit struct {
	Bank      string `json:"bank"`
	Reference string `json:"reference,omitempty"`
	Day       string `json:"day"`
	jsonMoney
	Source string `json:"source"`
	Row    uint32 `json:"row"`
}

type jsonBankBalance struct {
	Bank          string `json:"bank"`
	AccountEnding string `json:"account_ending,omitempty"`
	Day           string `json:"day"`
	jsonMoney
	Source string `json:"source"`
}

type jsonLedgerTotal struct {
	Account  string   `json:"account"`
	Name     string   `json:"name"`
	Currency string   `json:"currency"`
	Expected string   `json:"expected"`
	Posted   string   `json:"posted"`
	Outcome  string   `json:"outcome"`
	Finding  string   `json:"finding,omitempty"`
	Journals []string `json:"journals"`
}

type jsonFeeRate struct {
	Account   string `json:"account"`
	Currency  string `json:"currency"`
	Charges   int    `json:"charges"`
	Gross     string `json:"gross"`
	OnCharges string `json:"fees_on_charges"`
	Other     string `json:"other_fees"`
	Rate      string `json:"effective_rate,omitempty"`
}

type jsonFeeGroup struct {
	Account     string `json:"account"`
	Month       string `json:"month"`
	Currency    string `json:"currency"`
	Price       string `json:"price,omitempty"`
	Charges     int    `json:"charges"`
	Gross       string `json:"gross"`
	Fees        string `json:"fees"`
	Agreed      string `json:"agreed_fees,omitempty"`
	Overcharged int    `json:"overcharged"`
	ToClaim     string `json:"to_claim"`
}

func tieOutsJSON(r *result.Result) jsonTieOuts {
	day := func(t record.Time) string { return t.In(zoneOf(r)).Format(time.DateOnly) }
	out := jsonTieOuts{FeeRates: each(feeRatesOf(r), feeRateJSON), FeeGroups: each(r.Fees, feeGroupJSON)}
	out.LedgerTotals = each(postedTotalsOf(r), func(t postedTotal) jsonLedgerTotal {
		return jsonLedgerTotal{t.Account, t.Name, t.posted.Currency.String(), decimal(t.expected), decimal(t.posted), t.Outcome.String(), t.Finding, neverNull(t.Journals)}
	})
	if r.Bank == nil {
		return out
	}
	out.Deposits = each(r.Bank.Deposits, func(d result.Deposit) jsonDeposit {
		credits := each(d.Credits, func(c result.Credit) jsonCredit {
			return jsonCredit{c.Bank, c.Reference, day(c.At), moneyJSON(c.Amount), c.Source, c.Row}
		})
		return jsonDeposit{d.Account, d.ID, d.At, d.Due, moneyJSON(d.Amount), d.Arrival, d.Tie, d.Finding, d.Source, d.Row, credits}
	})
	out.BankBalances = each(r.Bank.Balances, func(b result.BankBalance) jsonBankBalance {
		return jsonBankBalance{b.Bank, b.Account, day(b.At), moneyJSON(b.Closing), b.Source}
	})
	return out
}

func feeRateJSON(f *feeRate) jsonFeeRate {
	in := func(a money.Amount) string { return decimal(a.In(f.currency)) }
	out := jsonFeeRate{f.account, f.currency.String(), f.charges, in(f.gross), in(f.onCharges), in(f.other), ""}
	if rate := share(f.all(), f.gross); rate != nil {
		out.Rate = rate.FloatString(6)
	}
	return out
}

func feeGroupJSON(g result.FeeGroup) jsonFeeGroup {
	in := func(a money.Amount) string { return decimal(a.In(g.Currency)) }
	out := jsonFeeGroup{g.Account, g.Month, g.Currency.String(), g.Price, g.Charges, in(g.Gross), in(g.Fee), "", g.Overcharged, in(g.Excess)}
	if g.Price != "" {
		out.Agreed = in(g.Agreed)
	}
	return out
}
