// Requests to the server, and what the last one showed of the link to it.

import { account, csrfCookie, root } from "./store.js";

export const TIMEOUT_MS = 30_000;
// Browsers let requests outlive their page up to 64 kB in all.
const MOST_KEPT_ALIVE = 15_000;

const listeners = [];
/** "up", "down", "disk_full" or "signed_out". */
export let link = "up";
export const onLinkChange = (listener) => listeners.push(listener);

/** Read for each request, because signing in, in any tab, changes it. */
export const csrfToken = () => new RegExp(`(?:^|; )${csrfCookie}=([^;]*)`).exec(document.cookie)?.[1] ?? "";
export const headers = () => ({ "X-CSRFToken": csrfToken(), "Stepmark-Account": account });
export const assignmentUrl = (id) => `${root}assignments/${id}/`;

/** 0 stands for no answer. A 403 is the CSRF check's, which signing in again puts right. */
export function noteStatus(status) {
  const before = link;
  if (status === 401 || status === 403) link = "signed_out";
  else if (status === 507) link = "disk_full";
  else link = status === 0 || status > 500 ? "down" : "up";
  if (link !== before) for (const listener of listeners) listener();
}

/** Resolves to the answer's fields with a `code`: "ok", the server's word for its refusal, or "retry". */
export async function post(url, body) {
  const options = {
    method: "POST",
    body,
    headers: headers(),
    redirect: "error",
    keepalive: body.length < MOST_KEPT_ALIVE,
  };
  let response;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch {
    noteStatus(0);
    return { code: "retry" };
  }
  const answer = await response.json().catch(() => null);
  noteStatus(response.ok && !answer ? 0 : response.status);
  if (response.status === 413)
    return { code: "refused", detail: "This review is too long to be saved. Shorten its texts." };
  if (answer && response.ok) return { ...answer, code: "ok" };
  return ["refused", "conflict", "closed"].includes(answer?.code) ? answer : { code: "retry" };
}
