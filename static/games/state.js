/** A snapshot, and how a frame brings it up to date. The shapes are those of apps/games/shapes.py. */

/**
 * @typedef {{symbol: string, name: string, kind: string, sector: string, close: string, change: number | null, volume: number}} Quote
 * @typedef {{symbol: string, quantity: number, cost: string, average_price: string, price: string, value: string, gain: string}} Position
 * @typedef {{id: number, symbol: string, side: string, type: string, status: string, quantity: number, filled_quantity: number, average_price: string | null, limit_price: string | null, stop_price: string | null, cancelled_because: string}} Order
 * @typedef {{id: number, date: string, code: string, facts: any, text: Record<string, string>}} Notice
 * @typedef {{rank: number | null, portfolio: number, nickname: string, net_worth: string, return: string}} Standing
 * @typedef {{id: number, nickname: string, portfolio: number, late: boolean, bot: boolean, removed: boolean}} Seat
 * @typedef {{cash: string, free_cash: string, net_worth: string, positions: Position[]} & Record<string, any>} Portfolio
 * @typedef {{standing: Standing | null, portfolio: Portfolio, orders: Order[], entries: {id: number}[], notices: Notice[]}} Mine
 * @typedef {{id: number, status: string, today: string, day: number, speed: number, rules: Record<string, any>} & Record<string, any>} Match
 * @typedef {{seq: number, match: Match, quotes: Quote[], ranking: Standing[], players: number, seats: Seat[], seat: Seat | null, is_host: boolean, mine: Mine | null, extras: Record<string, any>}} State
 */

const LATEST_ROWS = 20;

/** @param {State} state @param {import("../kit/live.js").Message} message */
export function applyFrame(state, { data, mine }) {
  Object.assign(state.match, data.clock);
  Object.assign(state.extras, data.extras);
  state.ranking = data.ranking;
  state.players = data.players;
  if (data.seats) state.seats = merged(state.seats, data.seats).filter((seat) => !seat.removed);
  if (data.ticks) state.quotes = ticked([...state.quotes, ...(data.listings ?? [])], data.ticks);
  if (!state.mine || !mine) return;
  applyMine(state.mine, mine);
  if (data.ticks && !mine.portfolio) revalue(state.mine, state.quotes);
}

/** @template {{id: number}} T @param {T[]} rows @param {T[]} fresh */
function merged(rows, fresh = []) {
  return [...new Map([...rows, ...fresh].map((row) => [row.id, row])).values()].sort(
    (a, b) => a.id - b.id,
  );
}

/** What has no tick has left the market. @param {Quote[]} quotes @param {[string, string, number | null, number][]} ticks */
function ticked(quotes, ticks) {
  const known = new Map(quotes.map((quote) => [quote.symbol, quote]));
  return ticks.map(([symbol, close, change, volume]) => {
    const { name = "", kind = "", sector = "" } = known.get(symbol) ?? {};
    return { symbol, name, kind, sector, close, change, volume };
  });
}

/** @param {Mine} mine @param {Partial<Mine> & {balances?: Partial<Portfolio>}} fresh */
function applyMine(mine, { balances, orders, entries, notices, ...rest }) {
  Object.assign(mine, rest);
  if (balances) mine.portfolio = { ...mine.portfolio, ...balances };
  if (entries) mine.entries = merged(mine.entries, entries).slice(-LATEST_ROWS);
  if (notices) mine.notices = merged(mine.notices, notices).slice(-LATEST_ROWS);
  if (!orders) return;
  // A frame lists every open order, so one that it leaves out has closed.
  const rows = merged(
    mine.orders.filter((order) => order.status !== "open"),
    orders,
  );
  const freshIds = new Set(orders.map((order) => order.id));
  const latest = new Set(rows.filter((order) => order.status !== "open").slice(-LATEST_ROWS));
  mine.orders = rows.filter((order) => freshIds.has(order.id) || latest.has(order));
}

/** A quiet day's frame has prices and the net worth, and not each seat's whole portfolio. @param {Mine} mine @param {Quote[]} quotes */
function revalue({ portfolio, standing }, quotes) {
  const closes = new Map(quotes.map((quote) => [quote.symbol, quote.close]));
  let sharesCents = 0n;
  for (const position of portfolio.positions) {
    position.price = closes.get(position.symbol) ?? position.price;
    const micros = BigInt(position.quantity) * toUnits(position.price, 6);
    // Down, as the engine's sale_cents: BigInt alone would round a short position toward zero.
    const cents = (micros - (micros < 0n ? 9999n : 0n)) / 10_000n;
    position.value = toReais(cents);
    position.gain = toReais(cents - toUnits(position.cost, 2));
    sharesCents += cents;
  }
  if (!standing) return;
  portfolio.net_worth = standing.net_worth;
  if (!Number(portfolio.fixed_income)) return;
  // Besides shares, only fixed income moves on a quiet day, so it is what remains of the net worth.
  const centsOf = (/** @type {string} */ name) => toUnits(portfolio[name], 2);
  const others =
    centsOf("cash") + centsOf("receivable") - centsOf("tax_owed") - centsOf("interest_owed");
  portfolio.fixed_income = toReais(centsOf("net_worth") - sharesCents - others);
}

/** @param {bigint} cents */
function toReais(cents) {
  const digits = String(cents < 0n ? -cents : cents).padStart(3, "0");
  return `${cents < 0n ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** @param {string} decimal @param {number} places */
function toUnits(decimal, places) {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(places, "0"));
}
