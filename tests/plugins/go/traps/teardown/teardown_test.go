package teardown

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	m.Run()
	fmt.Println("error: a goroutine was left running")
	os.Exit(1)
}

func TestGreen(t *testing.T) {}
