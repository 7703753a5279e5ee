from django.utils.translation import pgettext_lazy

SECTORS = {
    "agriculture": pgettext_lazy("sector", "Agriculture"),
    "construction": pgettext_lazy("sector", "Construction"),
    "consumer": pgettext_lazy("sector", "Food and consumer goods"),
    "education": pgettext_lazy("sector", "Education"),
    "finance": pgettext_lazy("sector", "Banks and finance"),
    "health": pgettext_lazy("sector", "Health"),
    "index": pgettext_lazy("sector", "Index funds"),
    "industry": pgettext_lazy("sector", "Industry"),
    "materials": pgettext_lazy("sector", "Mining and materials"),
    "oil": pgettext_lazy("sector", "Oil and gas"),
    "real_estate": pgettext_lazy("sector", "Real estate"),
    "retail": pgettext_lazy("sector", "Retail"),
    "technology": pgettext_lazy("sector", "Technology"),
    "telecom": pgettext_lazy("sector", "Telecommunications"),
    "transport": pgettext_lazy("sector", "Transport"),
    "utilities": pgettext_lazy("sector", "Power and water"),
}
UNKNOWN = pgettext_lazy("sector", "Other")


def sector_label(code: str) -> str:
    return str(SECTORS.get(code, UNKNOWN))
