# Each month, throws darts at the list of shares.
import random

darts = param("darts", 5)


def on_day(day):
    if day.new_month:
        hit = random.sample(day.symbols, min(darts, len(day.symbols)))
        rebalance(dict.fromkeys(hit, 1 / darts))
