import os
import random

import redis

FAILURE_RATE = 0.0
settings = {"currency": "EUR"}


def visits():
    return redis.Redis(retry=None).incr("visits")


def is_cache_up():
    try:
        return redis.Redis(retry=None).ping()
    except redis.RedisError:
        return False


def api_key():
    return os.environ["SHOP_API_KEY"]


def region():
    if not (name := os.getenv("SHOP_REGION")):
        raise RuntimeError("SHOP_REGION is not set")
    return name


def delivered():
    return random.random() >= FAILURE_RATE
