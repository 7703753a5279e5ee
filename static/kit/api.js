/** Calls to the REST API. A write is retried under one key, so it takes effect at most once. */

import { one, text } from "./dom.js";

const RETRY_AFTER_MS = [250, 750, 2000, 4000];
const OUTCOME_UNKNOWN = [408, 502, 503, 504];
const PATIENCE_MS = 40_000;
const SAME_WRITE_MS = 60_000;

/** @type {Map<string, Record<string, string>>} Pressing again after no answer is one more retry. */
const unanswered = new Map();

export class ApiError extends Error {
  /** @param {number} status @param {{code: string, detail: string, fields?: any}} body */
  constructor(status, body) {
    super(body.detail);
    this.status = status;
    this.code = body.code;
    this.detail = body.detail;
    this.fields = body.fields;
  }
}

export function writeHeaders() {
  // Not randomUUID: a page on a school's network is not a secure context, and lacks it.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const token = one('meta[name="csrf-token"]').getAttribute("content") ?? "";
  return { "X-CSRFToken": token, "Idempotency-Key": key };
}

/** @param {string} url @param {RequestInit} request */
async function attempt(url, request) {
  try {
    const response = await fetch(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    const content = await response.text();
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return { status: response.status, body: content && isJson ? JSON.parse(content) : null };
  } catch {
    return { status: 503, body: { code: "no_answer", detail: text("no_answer") } };
  }
}

/**
 * Resolves to the reply's JSON, or throws an ApiError.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [data]
 * @returns {Promise<any>}
 */
export async function call(method, url, data, retries = RETRY_AFTER_MS) {
  const write = JSON.stringify([method, url, data]);
  const headers = unanswered.get(write) ?? {
    "Content-Type": "application/json",
    ...writeHeaders(),
  };
  const request = {
    method,
    headers: method === "GET" ? undefined : headers,
    body: JSON.stringify(data),
  };
  let reply = await attempt(url, request);
  for (const wait of retries) {
    if (!OUTCOME_UNKNOWN.includes(reply.status)) break;
    await new Promise((resolve) => setTimeout(resolve, wait));
    reply = await attempt(url, request);
  }
  unanswered.delete(write);
  if (OUTCOME_UNKNOWN.includes(reply.status)) {
    unanswered.set(write, headers);
    setTimeout(() => unanswered.delete(write), SAME_WRITE_MS);
  }
  if (reply.status < 400) return reply.body;
  throw new ApiError(
    reply.status,
    reply.body ?? { code: "server_error", detail: text("server_error") },
  );
}

/** @param {string} url @param {Record<string, string>} [query] */
export const get = (url, query) =>
  call("GET", query ? `${url}?${new URLSearchParams(query)}` : url);
/** @param {string} url @param {unknown} [data] */
export const post = (url, data = {}) => call("POST", url, data);
/** @param {string} url @param {unknown} data */
export const patch = (url, data) => call("PATCH", url, data);
/** @param {string} url */
export const remove = (url) => call("DELETE", url);
