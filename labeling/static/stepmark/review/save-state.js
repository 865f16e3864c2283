// Says whether the server has all of the reviewer's work, and if it doesn't, where that work is.

import { byId } from "./elements.js";
import * as outbox from "./outbox.js";
import * as server from "./server.js";
import { announce } from "./telling.js";
import * as work from "./work.js";

const LINKS = {
  down: "Offline",
  disk_full: "The server's disk is full",
  signed_out: "Signed out",
  up: "The server is failing",
};

function describe() {
  const unsent = work.all().filter(work.isUnsent);
  if (work.all().some(({ trouble }) => trouble)) return ["trouble", "Not saved: a review needs you"];
  if (server.link === "up" && !unsent.length) return ["saved", "All saved"];
  if (server.link === "up" && !outbox.failures) return ["saving", "Saving…"];
  if (!unsent.length) return ["saved", `${LINKS[server.link]}. All saved`];
  if (!unsent.every(work.isDurable)) return ["trouble", `${LINKS[server.link]}. Not saved: keep this tab open`];
  const count = unsent.filter(({ submission }) => submission).length;
  const what = ["Your draft waits", "1 review waits"][count] ?? `${count} reviews wait`;
  return ["waiting", `${LINKS[server.link]}. ${what} in this browser`];
}

export function paintSaveState() {
  const shown = byId("save-state");
  const [state, text] = describe();
  byId("sign-in-again").hidden = server.link !== "signed_out";
  if (text === shown.textContent) return;
  // The usual round of saving and saved would drown out everything else.
  if ([state, shown.dataset.state].some((each) => each === "waiting" || each === "trouble")) announce(text);
  shown.dataset.state = state;
  shown.textContent = text;
}
