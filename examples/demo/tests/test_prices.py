from shop import prices


def test_no_discount():
    assert prices.discounted(2000, 0) == 2000


def test_ten_percent_off():
    price = prices.discounted(2000, 10)
    assert price == 1800


def test_payment_url():
    assert prices.payment_url().endswith("/charge")


def test_rates_can_change():
    prices.RATES["EUR"] = 2.0
    assert prices.in_currency(100, "EUR") == 200


def test_euros_are_the_default():
    price = prices.in_currency(100, "EUR")
    assert price == 100
