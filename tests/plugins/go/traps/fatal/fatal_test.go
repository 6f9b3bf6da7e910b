package fatal

import (
	"log"
	"testing"
)

func TestLogFatal(t *testing.T) { log.Fatal("the ledger is corrupt") }

func TestAfterFatal(t *testing.T) {}
