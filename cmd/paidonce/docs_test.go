package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	consoleBlock  = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellWord     = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	printedDigest = regexp.MustCompile(`(?m)^ *Digest: +(\w+)`)
	statedStatus  = regexp.MustCompile(`\s+# exit status (\d)$`)
)

// runPage runs the commands in a page's console blocks in dir, in order. page is relative to the
// repository's root. A command is "$ paidonce ..." or "$ cat FILE", and must exit with 0 unless it
// ends in "# exit status N". The lines below it must be in its output in that order, whatever their
// spacing; "..." stands for anything. DIGEST in a command is the last that a report printed.
// It changes the working folder, so the test cannot be parallel.
func runPage(t *testing.T, page, dir string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", page))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
	if len(blocks) == 0 {
		t.Fatalf("%s has no console block", page)
	}
	digest := ""
	for _, block := range blocks {
		for _, example := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", " "), "\n$ ")[1:] {
			command, shown, _ := strings.Cut(example, "\n")
			output := runPageCommand(t, strings.ReplaceAll(command, "DIGEST", digest))
			if found := printedDigest.FindStringSubmatch(output); found != nil {
				digest = found[1]
			}
			rest := strings.Join(strings.Fields(output), " ")
			for line := range strings.Lines(shown) {
				for piece := range strings.SplitSeq(line, "...") {
					var found bool
					if _, rest, found = strings.Cut(rest, strings.Join(strings.Fields(piece), " ")); !found {
						t.Fatalf("%s shows %q for %q, which prints:\n%s", page, strings.TrimSpace(line), command, output)
					}
				}
			}
		}
	}
}

func runPageCommand(t *testing.T, command string) string {
	t.Helper()
	want := 0
	if stated := statedStatus.FindStringSubmatch(command); stated != nil {
		want, _ = strconv.Atoi(stated[1])
		command = strings.TrimSuffix(command, stated[0])
	}
	words := shellWord.FindAllString(command, -1)
	for i, word := range words {
		if len(word) > 1 && (word[0] == '\'' || word[0] == '"') {
			words[i] = word[1 : len(word)-1]
		}
	}
	if len(words) == 2 && words[0] == "cat" {
		content, err := os.ReadFile(words[1])
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	if words[0] != "paidonce" {
		t.Fatalf("cannot run %q", command)
	}
	var output strings.Builder
	if status := run(t.Context(), words[1:], &output, &output); int(status) != want {
		t.Fatalf("%q exits with %d, want %d:\n%s", command, int(status), want, &output)
	}
	return output.String()
}
