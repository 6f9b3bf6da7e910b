package broken

var Total = missing
