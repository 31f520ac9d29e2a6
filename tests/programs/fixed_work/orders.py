"""A fixed amount of ordinary work: JSON, sorting and maps."""

import json


def make_orders(turn):
    return [{"name": f"item-{(i * 7919 + turn) % 500}", "price": i * 31 % 1000} for i in range(2000)]


def total(text):
    by_name = {}
    for order in sorted(json.loads(text), key=lambda order: order["price"]):
        by_name[order["name"]] = by_name.get(order["name"], 0) + order["price"]
    return len(by_name)


print(sum(total(json.dumps(make_orders(turn))) for turn in range(50)))
