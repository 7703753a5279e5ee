# Each month, holds in equal parts the shares that rose the most in the last half year.
rise = change(param("days", 126))
picks = param("picks", 5)


def on_day(day):
    if day.new_month:
        best = sorted(day.symbols, key=lambda symbol: rise[symbol], reverse=True)[:picks]
        rebalance(dict.fromkeys(best, 1 / picks))
