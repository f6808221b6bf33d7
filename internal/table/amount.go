package table

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/paidonce/paidonce/internal/money"
)

var (
	flawNotNumber = &Flaw{"is not a number", correctValue}
	flawRounded   = &Flaw{"is a number that a spreadsheet has rounded", "Use the file as it was exported, or show all digits before saving."}
	flawMark      = &Flaw{"could have a decimal mark or a thousands separator", "Set `decimal_mark: \".\"` or `decimal_mark: \",\"`."}
	flawOtherMark = &Flaw{"is not a number with the decimal mark that the settings give", "Correct the value or the `decimal_mark` setting."}
)

// ParseAmount reads a number as people write it: 1,234.50, 1.234,50, (12.00), $5. The decimal mark is '.',
// ',' or 0 for whichever the text shows; then 1,234 is refused and 1.234 is a plain decimal.
func ParseAmount(text string, decimalMark byte) (money.Amount, error) {
	amount, _, err := parseAmount(trim(text), decimalMark)
	return amount, err
}

// parseAmount also returns the decimal mark that the text has or implies, or 0.
func parseAmount(text string, mark byte) (money.Amount, byte, error) {
	if mark != ',' {
		if amount, err := money.Parse(text); err == nil {
			if strings.IndexByte(text, '.') < 0 {
				return amount, 0, nil
			}
			return amount, '.', nil
		}
	}
	if text == "" {
		return money.Amount{}, 0, flawEmpty
	}
	digits, negative := cutSign(text)
	if strings.ContainsAny(digits, "Ee") {
		return parseScientific(digits, negative)
	}
	notNumber := flawOtherMark
	if mark == 0 || strings.Trim(digits, "0123456789.,") != "" {
		notNumber = flawNotNumber
	}
	if mark == 0 {
		if couldBeGrouped(digits, ',') {
			return money.Amount{}, 0, flawMark
		}
		mark = shownMark(digits)
	}
	var buffer [48]byte
	plain, ok := ungroup(buffer[:0], digits, mark)
	if !ok {
		return money.Amount{}, 0, notNumber
	}
	amount, err := money.Parse(string(plain))
	switch {
	case errors.Is(err, money.ErrSyntax):
		return amount, 0, notNumber
	case err != nil:
		return amount, 0, &Flaw{err.Error(), correctValue}
	case negative:
		amount = amount.Neg()
	}
	return amount, mark, nil
}

// parseScientific reads 1e-05 and 1.25E7, which programs write. From 1E+11 up it is a spreadsheet's rounded display.
func parseScientific(digits string, negative bool) (money.Amount, byte, error) {
	const largestExponent = 10
	mantissa, power, _ := strings.Cut(strings.ToUpper(digits), "E")
	amount, err := money.Parse(strings.Replace(mantissa, ",", ".", 1))
	exponent, powerErr := strconv.Atoi(power)
	if err != nil || powerErr != nil || !isDigit(mantissa[0]) || (len(mantissa) > 1 && isDigit(mantissa[1])) {
		return money.Amount{}, 0, flawNotNumber
	}
	exact := exponent >= -money.Decimals
	switch {
	case exponent > largestExponent:
		return money.Amount{}, 0, flawRounded
	case exponent < 0 && exact:
		amount, exact = amount.Shift(-exponent)
	}
	if !exact {
		return money.Amount{}, 0, &Flaw{money.ErrTooPrecise.Error(), correctValue}
	}
	for range exponent {
		amount = amount.Times(10)
	}
	if negative {
		amount = amount.Neg()
	}
	return amount, 0, nil
}

// cutSign removes one sign, in any of its spellings, and currency symbols.
func cutSign(text string) (digits string, negative bool) {
	text = trimSymbols(text)
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return trimSymbols(text[1 : len(text)-1]), true
	}
	for _, minus := range [...]string{"-", "\u2212", "\u2013"} {
		if rest, found := strings.CutPrefix(text, minus); found {
			return trimSymbols(rest), true
		}
		if rest, found := strings.CutSuffix(text, minus); found {
			return trimSymbols(rest), true
		}
	}
	return trimSymbols(strings.TrimPrefix(text, "+")), false
}

func trimSymbols(text string) string {
	// The cent sign would change the unit.
	return strings.TrimFunc(text, func(r rune) bool { return r > '9' && r != '¢' && unicode.Is(unicode.Sc, r) || r == '$' || isSpace(r) })
}

// couldBeGrouped reports whether digits has the shape 1,234, in which mark may or may not be the decimal mark.
func couldBeGrouped(digits string, mark byte) bool {
	at := len(digits) - 4
	return at >= 1 && at <= 3 && digits[at] == mark && digits[0] != '0' && allDigits(digits[:at]) && allDigits(digits[at+1:])
}

// shownMark takes the last point or comma for the decimal mark, unless it is repeated and so groups thousands.
func shownMark(digits string) byte {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case last < 0:
		return 0
	case strings.IndexByte(digits, digits[last]) == last:
		return digits[last]
	case digits[last] == '.':
		return ','
	}
	return '.'
}

// ungroup appends digits to plain as a plain decimal. Groups are of three digits, or of two before the last, as in India.
func ungroup(plain []byte, digits string, mark byte) (_ []byte, ok bool) {
	whole, fraction := digits, ""
	if at := strings.IndexByte(digits, mark); at >= 0 && mark != 0 {
		whole, fraction = digits[:at], digits[at+1:]
	}
	var separator rune
	run := 0
	for _, r := range whole {
		switch {
		case r >= '0' && r <= '9':
			plain = append(plain, byte(r))
			run++
			continue
		case !strings.ContainsRune(".,'’", r) && !isSpace(r), run == 0, run > 3, plain[0] == '0':
			return nil, false
		case separator != 0 && (r != separator || run == 1):
			return nil, false
		}
		separator, run = r, 0
	}
	return append(append(plain, '.'), fraction...), separator == 0 || run == 3
}

// Amount returns a cell that must hold a number.
func (t *Reader) Amount(c Column) money.Amount { return t.amount(c, money.Currency{}) }

// AmountIn is Amount where the currency is known, which helps to judge a number such as 1.234.
func (t *Reader) AmountIn(c Column, currency money.Currency) money.Amount {
	return t.amount(c, currency)
}

// OptionalAmount is Amount for a cell in which blank means zero.
func (t *Reader) OptionalAmount(c Column) money.Amount {
	if t.IsEmpty(c) {
		return money.Amount{}
	}
	return t.Amount(c)
}

// Money returns an amount with its currency, which helps to judge a number such as 1.234.
func (t *Reader) Money(amount, currency Column) money.Money {
	code := t.Currency(currency)
	return t.amount(amount, code).In(code)
}

func (t *Reader) amount(c Column, currency money.Currency) money.Amount {
	text := t.Text(c)
	if t.book != nil {
		if amount, ok := storedNumber(text); ok {
			return amount
		}
	}
	amount, mark, err := parseAmount(text, t.spelling.DecimalMark)
	if err != nil {
		t.Reject(c, err)
	} else if mark != 0 && t.spelling.DecimalMark == 0 {
		t.noteMark(c, text, mark, currency)
	}
	return amount
}

// storedNumber reads a workbook's binary number to the 15 digits that the spreadsheet shows, and
// at most 8 decimals, so that 58.499999999999993 is 58.5.
func storedNumber(text string) (money.Amount, bool) {
	if (len(text) > spreadsheetDigits && strings.Contains(text, ".")) || strings.ContainsAny(text, "Ee") {
		stored, err := strconv.ParseFloat(text, 64)
		if err != nil || strings.Trim(text, "0123456789.+-Ee") != "" {
			return money.Amount{}, false
		}
		shown, _ := strconv.ParseFloat(strconv.FormatFloat(stored, 'e', spreadsheetDigits-1, 64), 64)
		if text = strconv.FormatFloat(shown, 'f', -1, 64); len(text)-strings.Index(text+".", ".") > money.Decimals+1 {
			text = strconv.FormatFloat(shown, 'f', money.Decimals, 64)
		}
	}
	amount, err := money.Parse(text)
	return amount, err == nil
}

// markEvidence decides, once the whole table is known, whether reading 1.234 as a decimal was safe.
type markEvidence struct {
	point, comma bool
	// doubt is about the first number of that shape, and unlikely says that one had more decimals than its currency.
	doubt    *Error
	unlikely bool
}

func (t *Reader) noteMark(c Column, text string, mark byte, currency money.Currency) {
	if mark == ',' {
		t.marks.comma = true
		return
	}
	if n := len(text); n > 3 && text[n-3] == '.' && isDigit(text[n-1]) {
		t.marks.point = true
		return
	}
	if digits, _ := cutSign(text); !couldBeGrouped(digits, '.') {
		t.marks.point = true
		return
	}
	if t.marks.doubt == nil {
		t.marks.doubt = cellError(t.row, c, text, flawMark)
	}
	t.marks.unlikely = t.marks.unlikely || (!currency.IsZero() && currency.Exponent() < 3)
}

func (t *Reader) checkMarks() {
	// Spreadsheets write semicolons where the comma is the decimal mark.
	semicolons := t.text != nil && t.text.csv.Comma == ';'
	if m := t.marks; m.doubt != nil && (m.comma || (!m.point && (semicolons || m.unlikely))) {
		t.Fail(m.doubt)
	}
}
