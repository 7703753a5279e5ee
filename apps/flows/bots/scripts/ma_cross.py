# Holds a share while its short average is above its long one.
fast = sma(param("fast", 20))
slow = sma(param("slow", 50))


def on_day(day):
    for symbol, quantity in day.positions.items():
        if symbol in day.symbols and fast[symbol] < slow[symbol]:
            sell(symbol, quantity)
    cash = day.cash - day.owed
    for symbol in day.symbols:
        if fast[symbol] > slow[symbol] and symbol not in day.positions:
            amount = min(cash, day.net_worth / len(day.symbols))
            if amount > 1.01 * day.close[symbol]:
                buy(symbol, amount=amount)
                cash -= amount
