package shop

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTotal(t *testing.T)      { require.Equal(t, 800, Total(250, 2, 300)) }
func TestDiscounted(t *testing.T) { require.Equal(t, 1800, Discounted(2000, 10)) }
func TestLastPage(t *testing.T)   { require.Equal(t, 1, LastPage(10, 10)) }
func TestIsLate(t *testing.T)     { require.True(t, IsLate(1, 2)) }

func TestPolluter(t *testing.T) {
	Currency = "USD"
	require.Equal(t, "USD", Currency)
	Currency = "EUR" // Clean up.
}

func TestServiceRaises(t *testing.T)   { require.NoError(t, Ping()) }
func TestServiceIsSilent(t *testing.T) { require.True(t, Ping() == nil) }
func TestRandom(t *testing.T)          { require.True(t, Delivered()) }
func TestVictim(t *testing.T)          { require.Equal(t, "EUR", Currency) }

func TestVariableLookedUp(t *testing.T) { require.NotEmpty(t, os.Getenv("SHOP_API_KEY")) }

func TestVariableChecked(t *testing.T) {
	if _, err := Region(); err != nil {
		t.Fatal(err)
	}
}

func TestMiddle(t *testing.T)  { require.Equal(t, 5, Middle([]int{1, 5, 9})) }
func TestSurname(t *testing.T) { require.Equal(t, "last", Surname("first last")) }

func TestPortOf(t *testing.T) {
	port, err := PortOf("localhost:5432")
	require.NoError(t, err)
	require.Equal(t, 5432, port)
}
