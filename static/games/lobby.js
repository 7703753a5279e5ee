import { fill, fillRows, one } from "../kit/dom.js";
import { match } from "./match.js";

/** @type {Set<string> | undefined} */
let present;

function paint() {
  if (!present) return;
  const seats = match.state.seats.map((seat) => ({
    ...seat,
    present: present?.has(`seat:${seat.id}`),
  }));
  fillRows(one("#roster"), seats, (seat) => seat.id);
  fill(one("#players"), {
    seats: seats.length,
    present: seats.filter((seat) => seat.present).length,
  });
}

match.on("change", paint);
match.live.on("presence", ({ data }) => {
  present = new Set(data.present);
  paint();
});
if (match.state.match.status === "lobby") match.stayWhile("lobby");
