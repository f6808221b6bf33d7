package reports

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func atFaultCell(atFault bool) sheet.Cell {
	if atFault {
		return sheet.Text("yes").With(sheet.Look{Ink: sheet.Red, Bold: true})
	}
	return sheet.Cell{}
}

var (
	faultLook   = sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed, Bold: true}
	waitingLook = sheet.Look{Ink: sheet.Amber}
)

func dateCell(r *result.Result, t record.Time) sheet.Cell {
	if !known(t) {
		return sheet.Cell{}
	}
	return sheet.Day(t.In(zoneOf(r)))
}

var agreesLook = sheet.Look{Ink: sheet.Green, Bold: true}

// zeroCheck says in words whether a column of the same row is zero.
func zeroCheck(column string, isZero bool, yes, no string) sheet.Cell {
	formula := sheet.Formula("IF([" + column + `]=0,"` + yes + `","` + no + `")`)
	if isZero {
		return sheet.Text(yes).By(formula).With(agreesLook)
	}
	return sheet.Text(no).By(formula).With(sheet.AlarmLook)
}

// sameCheck says in words whether two columns of the same row are equal.
func sameCheck(a, b string, same bool) sheet.Cell {
	return zeroCheck(a+"]-["+b, same, "agrees", "DOES NOT AGREE")
}

func amountColumn[T any](title string, of func(T) money.Money) sheet.Column[T] {
	return sheet.Col(title, func(item T) sheet.Cell { return sheet.Money(of(item)) })
}
