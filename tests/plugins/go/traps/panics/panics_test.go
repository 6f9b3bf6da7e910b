package panics

import (
	"os"
	"testing"
)

func TestWaitsItsTurn(t *testing.T) { t.Parallel() }

func TestTable(t *testing.T) {
	t.Run("before", func(t *testing.T) {})
	t.Run("nil map", func(t *testing.T) {
		var counts map[string]int
		counts["a"] = 1
	})
	t.Run("after", func(t *testing.T) {})
}

func TestExitsWithZero(t *testing.T) { os.Exit(0) }

func TestAfterPanics(t *testing.T) {}
