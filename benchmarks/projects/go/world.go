package shop

import (
	"errors"
	"math/rand"
	"net"
	"os"
)

const FAILURE_RATE = 0.0

var Currency = "EUR"

func Ping() error {
	connection, err := net.Dial("tcp", "127.0.0.1:6379")
	if err != nil {
		return err
	}
	return connection.Close()
}

func Region() (string, error) {
	if name := os.Getenv("SHOP_REGION"); name != "" {
		return name, nil
	}
	return "", errors.New("SHOP_REGION must be set")
}

func Delivered() bool { return rand.Float64() >= FAILURE_RATE }
