from django.urls import include, path

from apps.games.classroom.api import hosts, players

of_a_match = [
    path("board/", players.Board.as_view()),
    path("reveal/", players.Reveal.as_view()),
    path("room/", hosts.RoomSettings.as_view()),
    path("roster/", hosts.Roster.as_view()),
    path("trades/", hosts.Trades.as_view()),
    path("seats/<int:seat>/", hosts.OneSeat.as_view()),
    path("seats/<int:seat>/link/", hosts.SeatLink.as_view()),
    path("seats/<int:seat>/team/", hosts.SeatTeam.as_view()),
    path("team/", players.OwnTeam.as_view()),
    path("teams/", hosts.Teams.as_view()),
    path("holdings/<int:number>/", players.Holdings.as_view()),
    path("turn/ready/", players.Ready.as_view()),
    path("turn/close/", hosts.CloseTurn.as_view()),
    path("turn/hold/", hosts.HoldTurn.as_view()),
    path("reminder/", players.OwnReminder.as_view()),
    path("messages/", players.Messages.as_view()),
    path("messages/<int:message>/", hosts.OneMessage.as_view()),
    path("announcements/", hosts.Announcements.as_view()),
    path("questions/", players.Questions.as_view()),
    path("questions/<int:number>/answers/", players.Answers.as_view()),
    path("audience/", hosts.AudienceLink.as_view()),
    path("cohosts/", hosts.Cohosts.as_view()),
    path("cohosts/<int:user>/", hosts.OneCohost.as_view()),
    path("preset/", hosts.SavePreset.as_view()),
]

urlpatterns = [
    path("api/v1/matches/<int:match_id>/", include(of_a_match)),
    path("api/v1/scenarios/", hosts.Scenarios.as_view()),
    path("api/v1/scenarios/<slug:key>/matches/", hosts.ScenarioMatches.as_view()),
    path("api/v1/presets/", hosts.Presets.as_view()),
    path("api/v1/presets/<int:preset>/", hosts.OnePreset.as_view()),
    path("api/v1/presets/<int:preset>/matches/", hosts.PresetMatches.as_view()),
]
