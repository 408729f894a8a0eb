// Calls to the server. The token is kept until the tab is closed.

export const token = {
  get: () => sessionStorage.getItem("token"),
  // A header cannot carry other characters, and no token has them.
  set: (text) => sessionStorage.setItem("token", text.trim().replace(/[^!-~]/g, "?")),
  forget: () => sessionStorage.removeItem("token"),
};

/** Asks for the page's data to be loaded and drawn again. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const get = (path) => call("GET", path);

export const send = (method, path, body) => call(method, path, body).finally(refresh);

export const query = (fields) => `?${new URLSearchParams(fields)}`;

async function call(method, path, body) {
  const headers = { authorization: `Bearer ${token.get()}` };
  const response = await fetch(`api/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server is not answering.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  if (response.status === 401) token.forget();
  const why = answer?.error ?? response.statusText;
  throw new Error(response.status === 401 ? "That is not this server's token." : why);
}
