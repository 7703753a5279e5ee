from django.dispatch import Signal

# Sent for each firing, inside its transaction, with `host_id`, `match_id`, `desk_id`, `seat_id`
# and `alert`: the alert as the API shows it, ready for JSON, in which `firing` names this firing.
# Receivers run in the feed's or the match's thread, so they must be quick.
alert_fired = Signal()
