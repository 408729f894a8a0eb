// Errors in the game's scripts.

import { get } from "./api.js";
import { card, h, table } from "./dom.js";
import { count, icons } from "./format.js";

export const title = "Errors";
export const load = () => get("errors");

export function view(errors) {
  const columns = {
    Where: ({ problem }) => h("code", problem.file, problem.line && `:${problem.line}`),
    What: ({ problem }) => h("bdi.text", problem.message),
    "Last in": ({ room }) => (room ? icons(room) : "a refused deploy"),
    "#Times": (error) => count(error.count),
  };
  return card(
    "Script errors, newest first",
    [],
    table(errors, columns, "No script has gone wrong."),
  );
}
