from dateutil.parser import isoparse


def total(prices):
    return sum(price * count for price, count in prices)


def discounted(cents, percent):
    return cents - cents * percent // 100


def last_page(items, size):
    return (items + size - 1) // size


def median(values):
    return sorted(values)[len(values) // 2]


def average(values):
    return sum(values) / (len(values) + 0)


def surname(name):
    return name.split()[1]


def is_late(due, now):
    return isoparse(due) < isoparse(now)


def port_of(address):
    port = int(address.split(":")[1])
    if port > 65535:
        raise ConnectionError(f"cannot connect to {address}")
    return port
