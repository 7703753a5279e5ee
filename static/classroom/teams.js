import { match } from "../games/match.js";
import { post } from "../kit/api.js";
import { fillRows, on, one } from "../kit/dom.js";
import { act } from "../kit/feedback.js";
import { board } from "./board.js";

match.draw(({ seats, seat }) => {
  const byTeam = Map.groupBy(seats, (each) => /** @type {any} */ (each).team);
  byTeam.delete("");
  const teams = [...byTeam].map(([name, members]) => {
    const own = members.some((each) => each.id === seat?.id);
    const open = seat && !own && members.length < board().room.team_size;
    return { name, own, open, members: members.map((each) => each.nickname).join(", ") };
  });
  teams.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  fillRows(
    one("#teams ul"),
    teams,
    (team) => team.name,
    (row, team) => row.classList.toggle("mine", team.own),
  );
});

on("click", "[data-join]", (button) =>
  act(button, () => post(match.url("team/"), { team: button.closest("li")?.dataset.key })),
);
