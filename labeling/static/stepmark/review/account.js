// On every page of a signed-in person: sends what waits in the browser, and signs out without loss or trace.

import { byId } from "./elements.js";
import * as outbox from "./outbox.js";
import { quoteWork } from "./quoting.js";
import * as server from "./server.js";
import * as store from "./store.js";
import * as work from "./work.js";

const REASONS = {
  up: "The server has not accepted it. The project’s review page says why.",
  down: "The server can’t be reached. If you stay signed in, it is sent as soon as the server answers.",
  disk_full: "The server’s disk is full. If you stay signed in, it is sent as soon as there is room.",
  signed_out: "Your sign-in has expired, so it could not be sent.",
};

const form = byId("sign-out");
const dialog = byId("unsent");
const signIn = dialog.querySelector("[data-sign-in]");
const unsent = () => work.all().filter((record) => work.isUnsent(record) || record.trouble);

async function signOut() {
  // The first round may have begun before the last key press, and the second may only find a draft's version.
  for (let round = 0; round < 3 && unsent().length; round++) {
    await outbox.sendAll();
    if (server.link !== "up") break;
  }
  if (!unsent().length) return leave();
  dialog.querySelector("[data-reason]").textContent = REASONS[server.link];
  dialog.querySelector("[data-texts]").replaceChildren(...unsent().map(({ content }) => quoteWork(content)));
  signIn.hidden = server.link !== "signed_out";
  signIn.search = new URLSearchParams({ next: form.getAttribute("action") });
  dialog.returnValue = "";
  dialog.showModal();
}

function leave() {
  store.write("signed-out", true);
  store.close();
  if (!server.csrfToken()) return location.replace(form.action);
  form.elements.csrfmiddlewaretoken.value = server.csrfToken();
  form.submit();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signOut();
});
dialog.addEventListener("close", () => ({ retry: signOut, discard: leave })[dialog.returnValue]?.());

store.onChange(({ name, elsewhere }) => {
  if (name !== "signed-out" || !elsewhere) return;
  store.close();
  document.body.replaceChildren();
  location.replace(signIn.pathname);
});
// A page that comes back from the browser's history has missed what happened since, perhaps a sign-out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("beforeunload", (event) => unsent().every(work.isDurable) || event.preventDefault());

outbox.start();
if (document.querySelector("[data-at-once]")) signOut();
