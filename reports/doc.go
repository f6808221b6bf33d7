// Package reports shows results to people and to programs. Its functions only read a result, so they
// may run at the same time. The first word of a file's name is its group:
//
//	figures, words    what several outputs say of a result, worked out once
//	workbook, sheet   report.xlsx, with one file for each sheet
//	json, csv         result.json and the CSV files
//	terminal          the summary that a command prints
//	explain           the outputs of explain
//	period            the outputs of a period report
//
// Package sheet, below this one, knows how to write a workbook and nothing of payments.
package reports
