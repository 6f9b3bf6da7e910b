from shop import logic


def test_total():
    assert logic.total([(250, 2), (100, 3)]) == 800


def test_discounted():
    assert logic.discounted(2000, 10) == 1800


def test_last_page():
    assert [logic.last_page(items, 10) for items in (10, 11)] == [1, 2]


def test_median():
    assert logic.median([9, 1, 5]) == 5


def test_average():
    assert logic.average([4]) == 4


def test_surname():
    assert logic.surname("first last") == "last"


def test_is_late():
    assert logic.is_late("2020-01-01", "2020-01-02")


def test_port_of():
    assert logic.port_of("localhost:5432") == 5432
