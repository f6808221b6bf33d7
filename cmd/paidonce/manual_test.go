package main

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/paidonce/paidonce/internal/postgres/postgrestest"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/simulator"
)

func TestReadme(t *testing.T) { runPage(t, "README.md", t.TempDir()) }

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	variable  = regexp.MustCompile(`\$\{(\w+)\}`)
	link      = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// An example shows only part of a file, so each is laid over the least that one needs.
func TestSettingsInTheManualAreValid(t *testing.T) {
	type document = map[string]any
	examples := 0
	for path, text := range manual(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(text, -1) {
			var example document
			if err := yaml.Unmarshal([]byte(variable.ReplaceAllString(block[1], "https://127.0.0.1/$1")), &example); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			accounts := document{}
			for _, name := range []string{"stripe", "adyen", "paypal"} {
				accounts[name] = document{"format": name, "files": name}
			}
			given, _ := example["accounts"].(document)
			maps.Copy(accounts, given)
			books, _ := example["books"].(document)
			if books == nil {
				books = document{}
			}
			if books["files"] == nil && books["postgres"] == nil {
				books["postgres"] = "postgres://127.0.0.1/shop"
			}
			example["accounts"], example["books"] = accounts, books
			whole, err := yaml.Marshal(example)
			if err == nil {
				_, err = settings.Parse(whole, path)
			}
			if examples++; err != nil {
				t.Errorf("%v\n%s", err, block[1])
			}
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			_, err := os.Stat(target)
			anchored := found[2] == ""
			for _, title := range heading.FindAllStringSubmatch(pages[target], -1) {
				anchored = anchored || "#"+strings.NewReplacer(" ", "-", "`", "", ".", "", ",", "", "'", "", ":", "").Replace(strings.ToLower(title[1])) == found[2]
			}
			if err != nil || !anchored {
				t.Errorf("%s links to %s%s, which is not there", path, found[1], found[2])
			}
		}
	}
}

func TestEveryRuleIsInTheManual(t *testing.T) {
	page := manual(t)["../../docs/rules.md"]
	for _, rule := range result.Rules() {
		if !strings.Contains(page, "`"+string(rule)+"`") {
			t.Errorf("docs/rules.md does not have %s", rule)
		}
	}
}

// The grants are those of docs/install.md.
func TestLeastGrantsSuffice(t *testing.T) {
	admin := postgrestest.NewDatabase(t)
	as := func(role string) string {
		address, err := url.Parse(admin)
		if err != nil {
			t.Fatal(err)
		}
		address.User = url.User(role)
		return address.String()
	}
	merchant, err := simulator.Simulate(simulator.Options{Seed: 1, FaultRate: 0.05, Postgres: as("least_reader")})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := cmp.Or(merchant.Write(dir), merchant.LoadPostgres(t.Context(), postgrestest.Connect(t, admin), merchant.AsOf)); err != nil {
		t.Fatal(err)
	}
	postgrestest.Exec(t, admin, `
		CREATE ROLE least_reader LOGIN; CREATE ROLE least_keeper LOGIN;
		REVOKE ALL ON SCHEMA public FROM PUBLIC;
		DO $$ BEGIN
			EXECUTE format('REVOKE ALL ON DATABASE %1$I FROM PUBLIC; GRANT CONNECT ON DATABASE %1$I TO least_reader, least_keeper', current_database());
		END $$;
		GRANT USAGE ON SCHEMA public TO least_reader;
		GRANT SELECT ON intents, attempts, idempotency_keys, ledger_entries TO least_reader;
		CREATE SCHEMA paidonce AUTHORIZATION least_keeper`)
	path := filepath.Join(dir, "paidonce.yaml")
	text, err := os.ReadFile(path)
	if err := cmp.Or(err, os.WriteFile(path, fmt.Appendf(text, "database: %q\n", as("least_keeper")), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, command := range []string{"run --out out", "run --full", "rebuild", "cases list", "verify --history"} {
		invoke(t, strings.Fields(command)...).expect(t, exitDone)
	}
	invoke(t, "report", "--month", "2026-09").expect(t, exitIncomplete, "The period is not over")
	if differences, err := merchant.CheckResult("out/result.json"); err != nil || len(differences) > 0 {
		t.Errorf("%v %q", err, differences)
	}
}
