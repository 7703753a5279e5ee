from django.urls import include, path

from apps.reports.api import files, reports, seasons
from apps.reports.pages import across, of_a_match

api = [
    path("performance/", reports.Performance.as_view()),
    path("debrief/", reports.Debrief.as_view()),
    path("debrief/chart/", reports.DebriefChart.as_view()),
    path("debriefs/", reports.Debriefs.as_view()),
    path("time-travel/", reports.Moment.as_view()),
    path("time-travel/chart/", reports.Tape.as_view()),
    path("gradebook.csv", files.GradebookCsv.as_view(), name="gradebook_csv"),
    path("gradebook.xlsx", files.GradebookXlsx.as_view(), name="gradebook_xlsx"),
    path("statements.csv", files.StatementsCsv.as_view(), name="statements_csv"),
    path("statements.xlsx", files.StatementsXlsx.as_view(), name="statements_xlsx"),
    path("archive.zip", files.Archive.as_view(), name="archive"),
]

pages = [
    path("performance/", of_a_match.performance, name="performance"),
    path("performance/<int:portfolio>/", of_a_match.performance, name="performance_of"),
    path("debrief/", of_a_match.debrief, name="debrief"),
    path("debrief/<int:portfolio>/", of_a_match.debrief, name="debrief_of"),
    path("debrief/print/", of_a_match.handouts, name="handouts"),
    path("time-travel/", of_a_match.time_travel, name="time_travel"),
]

urlpatterns = [
    path("api/v1/matches/<int:match_id>/", include(api)),
    path("api/v1/archives/", files.Archives.as_view()),
    path("api/v1/seasons/", seasons.Seasons.as_view()),
    path("api/v1/seasons/<int:season_id>/", seasons.OneSeason.as_view()),
    path("matches/<int:match_id>/", include(pages)),
    path("history/", across.history, name="history"),
    path("history/compare/", across.compare, name="compare"),
    path("history/import/", across.import_archive, name="import_archive"),
    path("history/seasons/new/", across.season, name="new_season"),
    path("history/seasons/<int:season_id>/", across.season, name="season"),
    path("history/seasons/<int:season_id>/delete/", across.delete_season, name="delete_season"),
]
