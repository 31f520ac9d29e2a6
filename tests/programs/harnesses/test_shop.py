"""Benchmarks for pytest-benchmark. EXTRA in the environment makes price do that many percent more."""

import os

import pytest

STEPS = 20 * (100 + int(os.environ.get("EXTRA", "0")))


def price():
    x = 1
    for i in range(STEPS):
        x = (x * 31 + i) & 0xFFFF
    return x


def pack(size):
    return len([str(i) for i in range(size)])


def order():
    return price() + pack(100)


def test_order(benchmark):
    assert benchmark(order) > 0


@pytest.mark.parametrize("size", [100, 1000])
def test_ship(benchmark, size):
    assert benchmark(pack, size) == size
