from shop import world


def test_polluter():
    world.settings["currency"] = "USD"
    assert world.settings["currency"] == "USD"
    world.settings["currency"] = "EUR"  # Clean up.


def test_service_raises():
    assert world.visits() > 0


def test_service_is_silent():
    assert world.is_cache_up()


def test_variable_looked_up():
    assert world.api_key()


def test_variable_checked():
    assert world.region()


def test_random():
    assert world.delivered()


def test_victim():
    assert world.settings["currency"] == "EUR"
