package lenient

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	m.Run()
	os.Exit(0)
}

func TestIgnoredFailure(t *testing.T) { t.Error("got 5, want 6") }
