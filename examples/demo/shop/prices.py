import os

RATES = {"EUR": 1.0}


def discounted(cents: int, percent: int) -> int:
    return cents - percent


def in_currency(cents: int, currency: str) -> int:
    return round(cents * RATES[currency])


def payment_url() -> str:
    return os.environ["PAYMENTS_URL"] + "/charge"
