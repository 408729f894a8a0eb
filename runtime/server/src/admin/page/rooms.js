// This server's rooms, and who is in them.

import { get, refresh, send } from "./api.js";
import { button, card, confirm, empty, h, table, toast } from "./dom.js";
import { badge, bytes, count, icons, meter, ms, name, short } from "./format.js";
import { askToBan } from "./moderation.js";
import { showPlayer } from "./saved.js";

const MOST_ROOMS = 40;
const MOST_PLAYERS = 50;

export const title = "Rooms";
export const load = () => get("rooms");

let search = "";

export function view(rooms, { health }) {
  const has = (...texts) =>
    texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()));
  const wanted = (room) => room.players.filter((it) => has(room.code, it.name, it.key, it.address));
  const found = rooms.filter((room) => has(room.code) || wanted(room).length);
  const oninput = (event) => {
    search = event.target.value;
    refresh();
  };
  const hint = "Find a room, a player or an address";
  return [
    h("input.search", {
      type: "search",
      placeholder: hint,
      "aria-label": hint,
      value: search,
      oninput,
    }),
    found.slice(0, MOST_ROOMS).map((room) => roomCard(room, wanted(room), health.version)),
    !found.length &&
      empty(
        rooms.length ? "Nothing matches." : "No room is open. The first player to join opens one.",
      ),
    rest(found.length - MOST_ROOMS, "rooms"),
  ];
}

const rest = (more, things) =>
  more > 0 && empty(`And ${count(more)} more ${things}. Search to find them.`);

function roomCard(room, players, version) {
  const fact = (label, ...value) => h("span", h("span.quiet", label), " ", value);
  const facts = h(
    "div.facts",
    fact(
      "Seats",
      meter(room.players.length, room.max_players),
      ` ${room.players.length} of ${room.max_players}`,
    ),
    fact("Tick", `${ms(room.tick_ms.p50)}, 99% within ${ms(room.tick_ms.p99)}`),
    fact("Out", `${bytes(room.sent_per_second)}/s`),
    fact("In", `${bytes(room.received_per_second)}/s`),
  );
  const columns = {
    Player: (it) => [
      name(it.name),
      it.is_bot && badge("bot"),
      it.muted && badge("muted", "warn"),
      !it.connected && badge("away", "warn"),
    ],
    Device: (it) => it.key && short(it.key),
    Address: (it) => it.address,
    "#Round trip": (it) => it.rtt_ms !== null && ms(it.rtt_ms),
    "": (it) => actions(room, it),
  };
  return card(
    [icons(room.code), h("code.quiet", room.code)],
    [
      room.version !== version && badge(["still on ", short(room.version)], "warn"),
      room.started ? badge("Playing", "good") : badge("In the lobby"),
    ],
    facts,
    table(players.slice(0, MOST_PLAYERS), columns, "Nobody is here."),
    rest(players.length - MOST_PLAYERS, "players"),
  );
}

function actions(room, player) {
  const order = (action) => send("POST", `rooms/${room.code}/players/${player.id}/${action}`);
  const mute = () =>
    order(player.muted ? "unmute" : "mute").then(
      () => toast(player.muted ? "They may chat again." : "They are muted in this room."),
      (error) => toast(error.message),
    );
  const kick = () =>
    confirm({
      title: ["Kick ", name(player.name), "?"],
      body: h("p", "They lose their seat in this room. A ban keeps them from coming back."),
      verb: "Kick",
      work: () => order("kick").then(() => "They are out of the room."),
    });
  return [
    player.key && button("Saved data", () => showPlayer(player.key)),
    button(player.muted ? "Unmute" : "Mute", mute),
    button("Kick", kick),
    player.key && button("Ban", () => askToBan(player), "risky"),
  ];
}
