from django.urls import path

from apps.market.pages import download, markets, upload

urlpatterns = [
    path("markets/", markets.index, name="markets"),
    path("markets/import/", upload.upload, name="market_import"),
    path("markets/download/", download.panel, name="market_download"),
    path("markets/download/<int:pk>/", download.progress, name="market_download_progress"),
    path("markets/download/<int:pk>/stop/", download.stop, name="market_download_stop"),
    path("markets/<int:pk>/", markets.market, name="market"),
    path("markets/<int:pk>/delete/", markets.delete, name="market_delete"),
    path("markets/<int:pk>/series/<key>/", markets.series, name="market_series"),
    path("markets/<int:pk>/series/<key>/delete/", markets.remove_series, name="market_remove"),
]
