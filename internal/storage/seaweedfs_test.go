//go:build seaweedfs

package storage_test

import (
	"strings"
	"testing"

	"github.com/paidonce/paidonce/internal/storage"
	"github.com/paidonce/paidonce/internal/storage/storagetest"
)

func TestSeaweedFS(t *testing.T) {
	store := storagetest.StartSeaweedFS(t)
	bucketBackend(store).runSuite(t)
	t.Run("refuses a replaced object", func(t *testing.T) { refusesAReplacedObject(t, store) })
	t.Run("refuses a wrong secret", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
		_, err := storage.New(store.Settings()).List(t.Context(), store.Place("stripe"))
		wantError(t, err, "did not accept the credentials", "AWS_SECRET_ACCESS_KEY")
		if err != nil && strings.Contains(err.Error(), "mistyped") {
			t.Error("the error shows the secret")
		}
	})
}
