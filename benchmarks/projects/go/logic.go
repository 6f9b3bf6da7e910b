package shop

import (
	"fmt"
	"strconv"
	"strings"
)

func Total(price, count, shipping int) int { return shipping + price * count }
func Discounted(cents, percent int) int    { return cents - cents * percent / 100 }
func LastPage(items, size int) int         { return (items + size - 1) / size }
func Middle(values []int) int              { return values[len(values) / 2] }
func Surname(name string) string           { return strings.Fields(name)[1] }
func IsLate(due, now int) bool             { return due < now }

func PortOf(address string) (int, error) {
	port, err := strconv.Atoi(strings.Split(address, ":")[1])
	if port > 65535 {
		return port, fmt.Errorf("cannot connect to %s", address)
	}
	return port, err
}
