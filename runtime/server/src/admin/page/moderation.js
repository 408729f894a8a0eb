// Bans and the word filter.

import { get, send } from "./api.js";
import { button, card, confirm, empty, h, table } from "./dom.js";
import { badge, count, date, name, short } from "./format.js";

const MOST_SHOWN = 200;

export const title = "Moderation";
export const load = () => Promise.all([get("bans"), get("words")]);

/** With no `player`, it asks for a key too. */
export function askToBan(player) {
  const field = (label, props) => h("label", label, h("input", props));
  const work = async ({ key = player.key, reason }) => {
    const grounds = JSON.stringify({ name: player?.name ?? "", reason });
    await send("PUT", `bans/${encodeURIComponent(key.trim())}`, grounds);
    return "The device is banned.";
  };
  confirm({
    title: player ? ["Ban ", name(player.name), "?"] : "Ban a device",
    body: [
      h(
        "p",
        "The device is thrown out now, and kept out of every server that shares this database.",
      ),
      !player && field("The device's key", { name: "key", required: "" }),
      field("Reason, for other operators", { name: "reason", maxlength: 120 }),
    ],
    verb: "Ban",
    work,
  });
}

function askToLift(ban) {
  confirm({
    title: ["Lift the ban on ", ban.name ? name(ban.name) : short(ban.key), "?"],
    verb: "Lift the ban",
    kind: "main",
    work: () => send("DELETE", `bans/${ban.key}`).then(() => "The ban is lifted."),
  });
}

function editWords(words) {
  const work = async (fields) => {
    const kept = await send("PUT", "words", JSON.stringify(fields.words.split("\n")));
    return `The filter has ${count(kept.length)} words of yours.`;
  };
  const list = h("textarea", { name: "words", rows: 12, spellcheck: "false" }, words.join("\n"));
  confirm({
    title: "Word filter",
    body: h("label", "One on each line", list),
    verb: "Save",
    kind: "main",
    work,
  });
}

export function view([bans, words]) {
  const columns = {
    Player: (ban) => name(ban.name),
    Device: (ban) => short(ban.key),
    Reason: (ban) => h("bdi.text", ban.reason),
    Since: (ban) => date(ban.at),
    "": (ban) => button("Lift", () => askToLift(ban)),
  };
  const more = words.length > MOST_SHOWN && badge(`and ${count(words.length - MOST_SHOWN)} more`);
  return [
    card(
      "Bans",
      button("Ban a device", () => askToBan()),
      table(bans, columns, "Nobody is banned."),
    ),
    card(
      "Word filter",
      button("Edit words", () => editWords(words)),
      words.length
        ? h(
            "div.words",
            words.slice(0, MOST_SHOWN).map((word) => badge(name(word))),
            more,
          )
        : empty("Free-text chat goes through a built-in English list. Add words of your own here."),
    ),
  ];
}
