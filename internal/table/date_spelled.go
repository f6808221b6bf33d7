package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/settings"
)

// spelledDate finds three parts, each a number or a month's name, after an optional day of the week.
var spelledDate = regexp.MustCompile(`^(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?` +
	`(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?([-/., ]{1,2})(\d{1,2}|[A-Za-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})`)

// spelledDates remembers what a table's times say before the hour, since the pattern is slow and
// days are few. A nil one remembers nothing.
type spelledDates map[string]knownSpelling

type knownSpelling struct {
	date
	length int
}

const mostSpellings = 10_000

func (known spelledDates) cut(text string, order settings.DateOrder) (d date, rest string, err error) {
	text = singleSpaced(text)
	day := text
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		day = text[:strings.LastIndexAny(text[:colon], " T")+1]
	}
	if spelling, seen := known[day]; seen {
		return spelling.date, text[spelling.length:], nil
	}
	d, rest, err = cutSpelledDate(text, order)
	if length := len(text) - len(rest); err == nil && length <= len(day) && known != nil && len(known) < mostSpellings {
		known[strings.Clone(day)] = knownSpelling{d, length}
	}
	return d, rest, err
}

// singleSpaced puts one plain space for each run of spaces of any kind, in text that is trimmed.
func singleSpaced(text string) string {
	for i := range len(text) {
		if !isVisibleASCII(text[i]) && (text[i] != ' ' || i > 0 && text[i-1] == ' ') {
			return strings.Join(strings.FieldsFunc(text, isSpace), " ")
		}
	}
	return text
}

func cutSpelledDate(text string, order settings.DateOrder) (d date, rest string, err error) {
	if text == "" {
		return d, "", flawEmpty
	}
	match := spelledDate.FindStringSubmatch(text)
	if match == nil {
		return d, "", flawNotTime
	}
	first, separator, second, third := match[1], match[2], match[3], match[4]
	switch {
	case len(first) == 4 && isDigit(first[0]) && len(third) <= 2:
		d = date{number(first), month(second), number(third)}
	case len(third)%2 == 1:
		err = flawNotTime
	case !isDigit(first[0]):
		d = date{year(third), month(first), number(second)}
	case !isDigit(second[0]):
		d = date{year(third), month(second), number(first)}
	default:
		if order == "" && separator[0] == '.' { // nobody writes the month first with dots
			order = settings.DayFirst
		}
		d, err = orderDate(number(first), number(second), third, order)
	}
	return d, text[len(match[0]):], err
}

func orderDate(first, second int, yearText string, order settings.DateOrder) (date, error) {
	dayFirst, monthFirst := date{year(yearText), second, first}, date{year(yearText), first, second}
	switch {
	case !dayFirst.valid() && !monthFirst.valid():
		return date{}, flawNotTime
	case order == settings.DayFirst && dayFirst.valid():
		return dayFirst, nil
	case order == settings.MonthFirst && monthFirst.valid():
		return monthFirst, nil
	case order != "":
		return date{}, flawOtherDate
	case len(yearText) == 2: // 26/09/01 may start with the year
	case !monthFirst.valid() || first == second:
		return dayFirst, nil
	case !dayFirst.valid():
		return monthFirst, nil
	}
	return date{}, flawDateOrder
}

// number gives 0, which is no day or month, for a word.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func year(text string) int {
	if len(text) == 2 {
		return 2000 + number(text)
	}
	return number(text)
}

func month(text string) int {
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); len(text) >= 3 && len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
			return int(m)
		}
	}
	return number(text)
}
