/** Keeps the page's #live part as the server would draw it now. */

import { one } from "../../kit/dom.js";
import { whenMoneyMoves } from "./changes.js";

export const refresh = () => one("#live").dispatchEvent(new Event("refresh"));

whenMoneyMoves(refresh);
