// Numbers, times and names, as they are shown.

import { h } from "./dom.js";

export const count = (number) => number.toLocaleString("en");

const figures = (number) => count(Number(number.toPrecision(3)));

export const ms = (time) => `${figures(time)} ms`;

export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${figures(Math.round(size) / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds) {
  const units = { d: 86400, h: 3600, min: 60, s: 1 };
  const [unit, length] = Object.entries(units).find(([, it]) => seconds >= it) ?? ["s", 1];
  return `${Math.floor(seconds / length)} ${unit}`;
}

export const date = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** Set apart, so that a name written right to left cannot turn its surroundings around. */
export const name = (text) => h("bdi.name", text);

export const short = (hash) => h("code", { title: hash }, hash.slice(0, 8));

export const badge = (text, kind = "plain") => h(`span.badge.${kind}`, text);

export const icons = (code) =>
  h(
    "span.icons",
    { title: code },
    code.split("-").map((alt) => h("img", { alt, src: `page/${alt}.svg` })),
  );

export const meter = (value, max) => h("progress", { value, max: Math.max(max, 1) });
