package result

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestCausesListsEveryCause(t *testing.T) {
	source, err := os.ReadFile("causes.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`Cause = "(\w+)"`).FindAllSubmatch(source, -1)
	if len(declared) == 0 {
		t.Fatal("causes.go declares no cause")
	}
	for _, word := range declared {
		if !slices.Contains(Causes, Cause(word[1])) {
			t.Errorf("Causes lacks %s", word[1])
		}
	}
}
