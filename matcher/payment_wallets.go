package matcher

import (
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// shareWalletAttempts tells each PayPal account that a gateway's attempts may be for it.
func (h *horizon) shareWalletAttempts() {
	for _, gateway := range h.accounts {
		if wallet := h.account(gateway.PayPalAccount); wallet != nil {
			wallet.Attempts = wallet.Attempts.Join(gateway.Attempts)
		}
	}
}

// redirectWalletAttempts moves the PayPal payments that Braintree took to the account where their
// money arrives. PayPal does not know Braintree's ids, so there they pair by amount within the payment.
func (j *judge) redirectWalletAttempts() {
	var wallet map[lineKey]bool
	for i := range j.notices {
		if n := &j.notices[i]; n.Kind == record.WalletNotice {
			wallet = put(wallet, lineKey{n.Account, n.OwnID}, true)
		}
	}
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account == nil || a.account.Format != settings.Braintree {
			continue
		}
		own, parent := lineKey{a.Account, a.PSPRef}, lineKey{a.Account, a.PSPParentRef}
		if !wallet[own] && !wallet[parent] && !strings.HasPrefix(strings.ToLower(a.Method), "paypal") {
			continue
		}
		if a.PSPRef != "" {
			wallet = put(wallet, own, true)
		}
		a.account = j.account(a.account.PayPalAccount)
		if a.account == nil {
			a.outcome = result.OutOfScope
			continue
		}
		moved := *a.Attempt
		moved.Account = a.account.Name
		moved.PSPRef = ""
		moved.PSPParentRef = ""
		a.Attempt = &moved
	}
}
