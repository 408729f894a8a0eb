// Versions of the game, and the servers that run it.

import { get, send } from "./api.js";
import { button, card, confirm, h, table } from "./dom.js";
import { badge, bytes, count, date, meter, short } from "./format.js";

export const title = "Deploys";
export const load = () => Promise.all([get("deployments"), get("servers")]);

const runs = ({ version }) => `Version ${version.slice(0, 8)} runs now.`;

function deploy() {
  confirm({
    title: "Deploy a pack",
    body: [
      h(
        "p",
        "It is tried on a match between bots first. Then running rooms reload, on every server.",
      ),
      h(
        "label",
        h("span", "A file made by ", h("code", "kumpu pack")),
        h("input", { type: "file", name: "pack", accept: ".kumpu", required: "" }),
      ),
    ],
    verb: "Deploy",
    kind: "main",
    work: ({ pack }) => send("POST", "deployments", pack).then(runs),
  });
}

function rollBack(earlier) {
  confirm({
    title: ["Roll back to ", short(earlier.version), "?"],
    body: h("p", "Running rooms reload, on every server. Saved data stays as it is."),
    verb: "Roll back",
    work: () => send("POST", "roll-back").then(runs),
  });
}

function drain() {
  confirm({
    title: "Drain this server?",
    body: h("p", "It takes no new players, gives its matches time to finish, and exits."),
    verb: "Drain",
    work: () => send("POST", "drain").then(() => "The server is draining."),
  });
}

export function view([history, servers], { id, health }) {
  const [current, earlier] = history.filter((it) => !it.rolled_back);
  const versions = {
    Version: (it) => [
      short(it.version),
      it === current && badge("current", "good"),
      it.rolled_back && badge("rolled back", "warn"),
    ],
    When: (it) => date(it.at),
    From: (it) => (it.from_file ? "a server's pack file" : "an operator"),
    "#Size": (it) => bytes(it.size),
  };
  const machines = {
    Address: (it) => [
      it.address,
      it.id === id && badge("this one"),
      it.draining && badge("draining", "warn"),
    ],
    Load: (it) => meter(it.players, it.capacity),
    "#Players": (it) => `${count(it.players)} of ${count(it.capacity)}`,
    "#Rooms": (it) => count(it.rooms),
  };
  return [
    card(
      "Versions",
      [
        earlier && button("Roll back", () => rollBack(earlier)),
        button("Deploy a pack", deploy, "main"),
      ],
      table(history, versions, "Nothing has been deployed."),
    ),
    card(
      "Servers",
      !health.draining && button("Drain this server", drain, "risky"),
      table(
        servers,
        machines,
        "This server works alone. Servers that are given the same --store share their rooms.",
      ),
    ),
  ];
}
