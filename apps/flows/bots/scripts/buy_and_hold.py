# Buys the index fund with all its cash, and never sells.
# In a market with no such fund, it buys everything in equal parts.


def on_day(day):
    symbols = [day.index_fund] if day.index_fund else day.symbols
    if day.new_month or day.cash > 0.05 * day.net_worth:
        for symbol in symbols:
            amount = (day.cash - day.owed) / len(symbols)
            if amount > 1.01 * day.close[symbol]:
                buy(symbol, amount=amount)
