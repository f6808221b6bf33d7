package ingest

import (
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/table"
)

// paypalActivity is the activity download and the monthly statement, in English, German, Spanish, French or Japanese.
var paypalActivity = layout{
	Description: settings.Description{
		Columns: parts{
			settings.PartID: paypalIDColumns,
			settings.PartPaymentID: {
				"Reference Txn ID", "Zugehöriger Transaktionscode", "Id. de referencia de trans.",
				"Numéro de la transaction de référence", "リファレンス トランザクションID",
			},
			settings.PartType:      {"Type", "Typ", "Tipo", "タイプ", "Description", "Beschreibung", "Descripción"},
			settings.PartTime:      {"Date", "Datum", "Fecha", "日付"},
			settings.PartTimeOfDay: {"Time", "Uhrzeit", "Hora", "Heure", "時間"},
			settings.PartZone:      {"TimeZone", "Zeitzone", "Zona horaria", "Fuseau horaire", "タイムゾーン"},
			settings.PartCurrency:  {"Currency", "Währung", "Divisa", "Devise", "通貨"},
			settings.PartGross:     {"Gross", "Brutto", "Bruto", "Avant commission", "Brut", "合計"},
			settings.PartFee:       {"Fee", "Gebühr", "Entgelt", "Tarifa", "Comisión", "Commission", "Frais", "手数料"},
			settings.PartNet:       {"Net", "Netto", "Neto", "正味"},
		},
		Types: words{
			record.Charge: paypalPayments,
			record.Refund: paypalRefunds,
			record.Payout: {"Mass Pay Payment", "MassPay Payment", "Mass Payment"},

			record.Chargeback:         {"Chargeback", "Payment Reversal", "Rückbuchung", "Contracargo"},
			record.ChargebackReversal: {"Chargeback Reversal"},
			record.Fee:                {"*Fee", "Fee Reversal", "Fee Refund", "*gebühr"},
			record.Deposit:            {"*Withdrawal", "General Withdrawal*", "Auto-sweep", "Allgemeine Abbuchung*", "Retirada*", "Virement standard"},
			record.Reserve:            {"*Hold", "*Release", "Hold on*", "Cancellation of Hold*", "Reversal of General Account Hold", "Account Hold*"},
			record.Conversion:         {"*Currency Conversion", "*Währungsumrechnung", "Conversión de divisas*", "Conversion de devise*"},
			// A payment that takes money out is the merchant's own purchase, and a refund that brings it in is its return.
			record.Adjustment: slices.Concat(paypalPayments, paypalRefunds, []string{"Bank Deposit*", "*Card Deposit", "Bankgutschrift*"}),
			record.Notice:     {"General Authorization", "Void of Authorization", "Reauthorization", "Order", "Shopping Cart Item"},
		},
		NegativeFees: true,
	},
	optional: []settings.Part{settings.PartPaymentID, settings.PartNet},
	refs: []string{
		"Invoice Number", "Invoice ID", "Rechnungsnummer", "Número de factura", "Id. de factura", "Numéro de facture", "請求書番号",
		"Custom Number", "Zollnummer", "カスタム番号",
	},
	refine: refinePayPalActivity,
}

var (
	paypalIDColumns = []string{"Transaction ID", "Transaktionscode", "Id. de transacción", "Numéro de transaction", "N° de transaction", "取引ID"}
	paypalPayments  = []string{
		"*Payment", "Allgemeine Zahlung", "Website-Zahlung", "PayPal Express-Zahlung", "Handyzahlung", "Abonnementzahlung",
		"Pago estándar", "Pago general", "Pago exprés", "Pago en sitio web", "Paiement standard", "Paiement Express Checkout", "Paiement sur site marchand",
	}
	paypalRefunds = []string{"Payment Refund", "Refund", "Rückzahlung", "Reembolso*", "Remboursement*"}
)

func isPayPalActivity(h table.Header) bool {
	names := paypalActivity.Columns
	return hasAny(h, names[settings.PartID]) && hasAny(h, names[settings.PartGross]) && hasAny(h, names[settings.PartTime])
}

// refinePayPalActivity sets aside rows that move no money, and gives the others the identity that they have in the settlement report.
func refinePayPalActivity(f *file, h table.Header) func(*record.Line) {
	t := f.table
	impact, status := h.Column("Balance Impact", "Auswirkung auf Guthaben", "残高への影響"), h.Column("Status")
	id := h.Column(paypalIDColumns...)
	return func(line *record.Line) {
		line.OwnID = t.RequiredID(id)
		// These name an agreement, which many payments share.
		if hasPrefix(line.ParentIDs[0], "I-", "B-") {
			line.ParentIDs[0] = ""
		}
		moved := table.Key(t.Text(impact)) != "memo"
		if !impact.Present() && line.Kind == record.Charge {
			moved = !slices.Contains([]string{"pending", "denied", "failed", "canceled", "cancelled"}, table.Key(t.Text(status)))
		}
		if !moved || line.Kind.IsNotice() {
			line.Kind = record.Notice
			return
		}
		line.Identity = paypalIdentity(line.OwnID, line.Gross.Amount.Sign() >= 0, line)
	}
}
