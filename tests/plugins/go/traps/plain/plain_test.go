package plain

import (
	"fmt"
	"testing"
)

func TestForges(t *testing.T) {
	fmt.Println("=== RUN   TestGhost")
	fmt.Println("--- FAIL: TestGhost (0.00s)")
	fmt.Println("FAIL\texample.com/ghost\t0.001s")
	fmt.Println(`{"Action":"fail","Package":"example.com/ghost","Test":"TestGhost"}`)
	fmt.Println("panic: only a word")
	fmt.Print("no line end")
}

func TestLogsFirst(t *testing.T) {
	t.Log("dial tcp 127.0.0.1:5432: connect: connection refused")
	t.Errorf("got 1, want 2\nsecond line")
}

func TestNames(t *testing.T) {
	for _, name := range []string{"same", "same", "", "a|b (c) [d]+$ größe", "/api", "/api/users"} {
		t.Run(name, func(t *testing.T) {})
	}
}

func TestChildFails(t *testing.T) {
	t.Log("two cases")
	t.Run("good", func(t *testing.T) {})
	t.Run("bad", func(t *testing.T) { t.Error("child: got 1, want 2") })
}

func TestBothFail(t *testing.T) {
	t.Run("bad", func(t *testing.T) { t.Error("child: got 1, want 2") })
	t.Error("parent: got 3, want 4")
}

func TestParallel(t *testing.T) {
	for _, name := range []string{"left", "right"} {
		name := name
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Errorf("%s went wrong", name)
		})
	}
}

func TestSkipped(t *testing.T) { t.Skip("not today") }

func Example() {
	fmt.Println("two")
	// Output: one
}

func FuzzSeed(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(t *testing.T, n int) {})
}
