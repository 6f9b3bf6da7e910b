package setup

import "testing"

func init() {
	panic("no configuration")
}

func TestNeverStarts(t *testing.T) {}
