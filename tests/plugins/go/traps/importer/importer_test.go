package importer

import (
	"testing"

	_ "example.com/traps/broken"
)

func TestNeverBuilds(t *testing.T) {}
