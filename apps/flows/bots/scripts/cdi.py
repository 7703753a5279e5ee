# Every real goes into a deposit that follows the CDI and can be redeemed on any day.


def on_day(day):
    spare = day.settled_cash - day.owed
    if spare >= 1 and day.rates["cdi"] is not None:
        invest(spare)
