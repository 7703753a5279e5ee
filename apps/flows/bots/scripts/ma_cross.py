# Holds a share while its short average is above its long one.
fast = sma(param("fast", 20))
slow = sma(param("slow", 50))


def on_day(day):
    for symbol, quantity in day.positions.items():
        if fast.get(symbol, 0) < slow.get(symbol, 0):
            sell(symbol, quantity)
    cash, held = day.cash - day.owed, day.positions
    for symbol in day.symbols:
        if symbol not in held and fast[symbol] > slow[symbol]:
            amount = min(cash, day.net_worth / len(day.symbols))
            if amount > 1.01 * day.close[symbol]:
                buy(symbol, amount=amount)
                cash -= amount
