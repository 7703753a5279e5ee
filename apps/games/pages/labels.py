from typing import Any

from django.utils.translation import pgettext_lazy

ORDER_TYPES: dict[str, Any] = {
    "market": pgettext_lazy("order type", "Market"),
    "limit": pgettext_lazy("order type", "Limit"),
    "stop": pgettext_lazy("order type", "Stop"),
    "stop_limit": pgettext_lazy("order type", "Stop limit"),
    "trailing_stop": pgettext_lazy("order type", "Trailing stop"),
    "oco": pgettext_lazy("order type", "Stop or target"),
}
