//go:build seaweedfs

package main

import (
	"testing"

	"github.com/paidonce/paidonce/internal/storage/storagetest"
)

func TestCheckWithFilesInSeaweedFS(t *testing.T) {
	checkAgainstServers(t, storagetest.StartSeaweedFS(t))
}
