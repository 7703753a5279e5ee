# 60% in the index fund and 40% in the CDI, put back in that proportion each month.
in_shares = param("in_shares", 0.6)


def on_day(day):
    symbols = [day.index_fund] if day.index_fund else day.symbols
    spare = day.settled_cash - day.owed
    if day.new_month:
        wanted = in_shares * day.net_worth
        available = day.cash - day.owed
        available += sum([count * day.close[symbol] for symbol, count in day.positions.items()])
        for holding in holdings():
            amount = min(wanted - available, holding["value"]["gross"])
            if amount >= 1 and holding["terms"]["liquid_from"] is None:
                redeem(holding["id"], amount)
                available += amount
        weight = min(1, wanted / max(1, available))
        rebalance({symbol: weight / len(symbols) for symbol in symbols})
    elif spare >= 100 and day.rates["cdi"] is not None:
        invest(spare)  # The money from a sale can be deposited only once it has settled.
