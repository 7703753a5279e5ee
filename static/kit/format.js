/** Numbers and dates as each language writes and types them. apps/accounts/formats.py is its twin. */

/** @typedef {string | number | null | undefined} Value */

export const language = document.documentElement.lang;
const DASH = "–";
const MINUS = "−";
const MAX_TYPED_CHARS = 40;
const [GROUP, POINT] = (1000.5).toLocaleString(language).replace(/\d/g, "");
const WHOLE = `[1-9]\\d{0,2}(?:[${GROUP}]\\d{3})+|\\d*`;
const TYPED = new RegExp(`^([-+${MINUS}]?)(?:R\\$)?\\s*(${WHOLE})(?:[${POINT}](\\d*))?$`);

/** @param {Intl.NumberFormatOptions} options */
function numbers(options) {
  const format = new Intl.NumberFormat(language, { signDisplay: "negative", ...options });
  // Intl reads a decimal string exactly, so money never passes through a float.
  return (/** @type {Value} */ value) =>
    value == null || value === "" || !Number.isFinite(Number(value))
      ? DASH
      : format.format(/** @type {number} */ (value)).replace("-", MINUS);
}

/** @param {Intl.DateTimeFormatOptions} options */
function dates(options) {
  const format = new Intl.DateTimeFormat(language, { timeZone: "UTC", ...options });
  return (/** @type {Value} */ iso) =>
    iso ? format.format(new Date(String(iso).slice(0, 10))) : DASH;
}

export const number = numbers({ maximumFractionDigits: 0 });
export const decimal = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
export const money = numbers({ style: "currency", currency: "BRL" });
export const price = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 6 });
const fourPlaces = numbers({ minimumFractionDigits: 4, maximumFractionDigits: 4 });
/** For an average, or a list of quotes. @param {Value} value */
export const shortPrice = (value) =>
  (Number(value) && Math.abs(Number(value)) < 1 ? fourPlaces : decimal)(value);
export const percent = numbers({ style: "percent", minimumFractionDigits: 2 });
export const gain = numbers({ style: "currency", currency: "BRL", signDisplay: "exceptZero" });
export const gainPercent = numbers({
  style: "percent",
  minimumFractionDigits: 2,
  signDisplay: "exceptZero",
});
export const day = dates({ dateStyle: language === "en" ? "medium" : "short" });
export const month = dates({ month: "long", year: "numeric" });
export const weekday = dates({ weekday: "long" });

/** @type {Record<string, (value: Value) => string>} */
export const formats = {
  text: (value) => String(value ?? ""),
  number,
  decimal,
  money,
  price,
  short_price: shortPrice,
  percent,
  gain,
  gain_percent: gainPercent,
  day,
  month,
  weekday,
};

/** Goes by what is shown, so that 0.00% is never called a gain. @param {string} written */
export function trend(written) {
  return { "+": "up", [MINUS]: "down" }[written.charAt(0)] ?? "flat";
}

/**
 * What was typed as the API's decimal string, or null. Strict: in Portuguese "12.5" is no number,
 * since it could pass for 125.
 * @param {string} text
 */
export function parseNumber(text) {
  const found = text.trim().length <= MAX_TYPED_CHARS && TYPED.exec(text.trim());
  if (!found || !(found[2] || found[3])) return null;
  const [, sign, whole, fraction] = found;
  const minus = sign === "-" || sign === MINUS ? "-" : "";
  return `${minus}${whole.replaceAll(GROUP, "") || 0}${fraction ? `.${fraction}` : ""}`;
}
