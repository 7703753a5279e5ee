import { ApiError } from "../../kit/api.js";
import { text } from "../../kit/dom.js";
import { parseNumber } from "../../kit/format.js";

/** A field's decimal string, or null if it is empty. Throws on a mistake. @param {HTMLInputElement} field */
export function typedNumber(field) {
  const parsed = parseNumber(field.value);
  field.ariaInvalid = field.value.trim() && parsed === null ? "true" : null;
  if (field.ariaInvalid) throw new ApiError(400, { code: "invalid", detail: text("not_a_number") });
  return parsed;
}

/**
 * Gives a function that shows what `ask` answers, or its refusal, unless it was asked again since.
 * @param {() => Promise<object>} ask
 * @param {(shown: any) => void} show
 */
export function latestAnswer(ask, show) {
  let asked = 0;
  return async () => {
    const turn = ++asked;
    const shown = await ask().catch((error) => {
      if (!(error instanceof ApiError)) throw error;
      return { problem: error.detail };
    });
    if (turn === asked) show(shown);
  };
}
