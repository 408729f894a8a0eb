// Signing in, the tabs, and the figures along the top.
//
// A tab is a module with `title`, `load()` and `view(loaded, status)`.

import { get, refresh, token } from "./api.js";
import * as deploys from "./deploys.js";
import { button, empty, h, patch } from "./dom.js";
import * as errors from "./errors.js";
import { badge, bytes, count, duration, ms, name, short } from "./format.js";
import * as moderation from "./moderation.js";
import * as rooms from "./rooms.js";
import * as saved from "./saved.js";

const TABS = { rooms, errors, moderation, saved, deploys };
const EVERY_MS = 2000;
const SAMPLES = 90;

const samples = [];
const loaded = new Map();
let status, problem, timer;
let turn = 0;

const tab = () => new Map(Object.entries(TABS)).get(location.hash.slice(1)) ?? rooms;

async function update() {
  const [mine, wanted] = [++turn, tab()];
  clearTimeout(timer);
  draw();
  if (!token.get() || document.hidden) return;
  const [server, data] = await Promise.allSettled([get("server"), wanted.load()]);
  if (mine !== turn) return;
  problem = (server.reason ?? data.reason)?.message;
  if (server.value) sample((status = server.value));
  if (data.value) loaded.set(wanted, data.value);
  draw();
  timer = setTimeout(update, EVERY_MS);
}

function sample({ health, totals }) {
  const [last, at] = [samples.at(-1), performance.now()];
  if (last && at - last.at < EVERY_MS / 2) return;
  const rate = (key) =>
    (last ? Math.max(0, totals[key] - last.totals[key]) / (at - last.at) : 0) * 1e3;
  samples.push({ at, health, totals, sent: rate("bytes_sent"), received: rate("bytes_received") });
  if (samples.length > SAMPLES) samples.shift();
}

function draw() {
  if (status) document.title = `${status.game} · Kumpu`;
  const page = token.get() && status ? dashboard() : signIn();
  patch(document.getElementById("app"), h("div", { id: "app" }, page));
}

function signIn() {
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(new FormData(event.target).get("token"));
    refresh();
  };
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("img", { src: "page/key.svg", alt: "" }),
    h("h1", "Kumpu server"),
    h("p", "The server said where its token is when it started."),
    h("input", {
      name: "token",
      type: "password",
      "aria-label": "Token",
      required: "",
      autofocus: "",
    }),
    h("p.problem", { role: "alert" }, problem),
    h("button.main", "Sign in"),
  );
}

function dashboard() {
  const { game, health, totals } = status;
  const link = ([id, it]) =>
    h(
      "a",
      { href: `#${id}`, "aria-current": it === tab() && "page" },
      it.title,
      it === errors && totals.script_errors > 0 && badge(count(totals.script_errors), "bad"),
    );
  const signOut = () => {
    token.forget();
    location.reload();
  };
  const trouble = problem ?? health.database;
  const data = loaded.get(tab());
  return [
    h(
      "header.top",
      h("h1", name(game)),
      condition(),
      h("span.quiet", "version ", short(health.version), ` · up ${duration(health.seconds)}`),
      h("div.tools", button("Sign out", signOut)),
    ),
    trouble && h("p.banner", { role: "alert" }, trouble),
    tiles(),
    h("nav", Object.entries(TABS).map(link)),
    h(
      "main",
      { id: `tab-${tab().title}-${Boolean(data)}` },
      data ? tab().view(data, status) : empty("Loading…"),
    ),
  ];
}

function condition() {
  const { ok, draining, database } = status.health;
  if (!ok) return badge("Stalled", "bad");
  if (draining) return badge("Draining", "warn");
  if (database) return badge("No database", "warn");
  return problem ? badge("Out of touch", "bad") : badge("Running", "good");
}

function tiles() {
  const { health, totals } = status;
  const rate = (size) => (samples.length > 1 ? `${bytes(size)}/s` : "…");
  const { sent, received } = samples.at(-1);
  const rates = samples.slice(1);
  return h(
    "div.tiles",
    tile(
      "Players",
      count(health.players),
      `${count(totals.refused)} turned away`,
      samples.map((it) => it.health.players),
    ),
    tile(
      "Rooms",
      count(health.rooms),
      `${count(totals.rooms_opened)} opened, ${count(totals.rooms_failed)} failed`,
      samples.map((it) => it.health.rooms),
    ),
    tile(
      "Tick time",
      ms(totals.tick_ms.p50),
      `99% within ${ms(totals.tick_ms.p99)}`,
      samples.map((it) => it.totals.tick_ms.p50),
    ),
    tile(
      "Sending",
      rate(sent),
      `receiving ${rate(received)}`,
      rates.map((it) => it.sent),
    ),
  );
}

function tile(title, figure, note, values) {
  const top = Math.max(...values) * 1.15 || 1;
  const point = (value, at) => `${at / Math.max(values.length - 1, 1)},${1 - value / top}`;
  const points = values.map(point).join(" ");
  const chart = h(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    values.length > 1 && [h("polygon", { points: `0,1 ${points} 1,1` }), h("polyline", { points })],
  );
  return h("div.card.tile", h("h2", title), h("strong", figure), h("span.quiet", note), chart);
}

for (const event of ["refresh", "hashchange", "visibilitychange"]) addEventListener(event, update);
update();
