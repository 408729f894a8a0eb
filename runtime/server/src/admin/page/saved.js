// Browsing and editing saved data.

import { get, query, refresh, send } from "./api.js";
import { button, card, confirm, h, table } from "./dom.js";
import { badge, bytes, count, meter, name, short } from "./format.js";

const PREVIEW = 120;

export const title = "Saved data";

const filter = { key: "", player: "" };
/** Where each page after the first begins. */
let pages = [];
/** The leaderboard that is open, if any. */
let board;

export async function load() {
  if (board) return { board, top: await get(`saved/top${query(board)}`) };
  return get(`saved${query({ ...filter, ...pages.at(-1) })}`);
}

export function showPlayer(player) {
  Object.assign(filter, { key: "", player });
  [pages, board] = [[], undefined];
  location.hash = "saved";
}

/** A handler that makes a change and shows its result. */
const then = (change) => (event) => {
  change(event);
  refresh();
};

export const view = (loaded) => (loaded.board ? leaderboard(loaded) : list(loaded));

function list({ records, more, usage }) {
  const field = (which, hint) => {
    const oninput = then((event) => ([filter[which], pages] = [event.target.value, []]));
    return h("input", {
      type: "search",
      placeholder: hint,
      "aria-label": hint,
      value: filter[which],
      oninput,
    });
  };
  const last = records.at(-1);
  const columns = {
    Key: (it) => h("code", name(it.key)),
    Whose: whose,
    Value: (it) => h("code", h("bdi.text", preview(JSON.stringify(it.value)))),
    "": (it) => [
      it.player &&
        typeof it.value === "number" &&
        button(
          "Leaderboard",
          then(() => (board = { key: it.key, lowest_first: false })),
        ),
      button("Edit", () => edit(it)),
      button("Delete", () => remove(it), "risky"),
    ],
  };
  return card(
    "Records",
    [
      meter(usage.used, usage.quota),
      h("span.quiet", `${bytes(usage.used)} of ${bytes(usage.quota)}`),
    ],
    h(
      "div.facts",
      field("key", "Key starts with"),
      field("player", "Name or device starts with"),
      h(
        "div.tools",
        pages.length > 0 &&
          button(
            "Previous",
            then(() => pages.pop()),
          ),
        more &&
          button(
            "Next",
            then(() => pages.push({ after_key: last.key, after_player: last.player })),
          ),
      ),
    ),
    table(
      records,
      columns,
      filter.key || filter.player ? "Nothing matches." : "The game has saved nothing yet.",
    ),
  );
}

function leaderboard({ board: { key, lowest_first }, top }) {
  const columns = { Place: (_, at) => at + 1, Player: whose, "#Score": (it) => String(it.score) };
  const tools = [
    button(
      lowest_first ? "Highest first" : "Lowest first",
      then(() => (board = { key, lowest_first: !lowest_first })),
    ),
    button(
      "Back to records",
      then(() => (board = undefined)),
    ),
  ];
  return card(
    [`The best ${count(top.length)} by `, h("code", name(key))],
    tools,
    table(top, columns, "Nobody has a score."),
  );
}

const whose = (it) => (it.player ? [name(it.name), " ", short(it.player)] : badge("the game"));

const preview = (text) => (text.length > PREVIEW ? `${text.slice(0, PREVIEW)}…` : text);

/** With its revision, so that what a room has saved meanwhile is never overwritten. */
const path = ({ key, player, revision }) => `saved/record${query({ key, player, revision })}`;

function edit(record) {
  const value = h(
    "textarea",
    { name: "value", rows: 10, spellcheck: "false" },
    JSON.stringify(record.value, null, 2),
  );
  confirm({
    title: [h("code", name(record.key)), " of ", whose(record)],
    body: h("label", "Its value, as JSON", value),
    verb: "Save",
    kind: "main",
    work: (fields) => send("PUT", path(record), fields.value).then(() => "The record is saved."),
  });
}

function remove(record) {
  confirm({
    title: ["Delete ", h("code", name(record.key)), " of ", whose(record), "?"],
    body: h("p", "This cannot be undone."),
    verb: "Delete",
    work: () => send("DELETE", path(record)).then(() => "The record is deleted."),
  });
}
