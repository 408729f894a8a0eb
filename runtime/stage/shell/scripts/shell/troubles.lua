-- What is said about each way in which joining fails or a match ends.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local ASK = "Ask a grown-up to look in the settings."

-- A picture, what happened, and what to do about it.
local TROUBLES = {
  wrong_icon = { "puzzled", "A picture is wrong", "Look at the host's screen and try again." },
  no_answer = { "signal", "Nobody answered", "Is the host's game open, on the same Wi-Fi?" },
  full = { "crowd", "The match is full", "Try again when somebody has left." },
  locked = { "locked", "The match is locked", "Ask the host to unlock it." },
  incompatible = { "puzzled", "A different Kumpu", "You and the host need the same version." },
  removed = { "door", "You were removed", "The host took you out of the match." },
  banned = { "locked", "You cannot play here", "Whoever runs this server has shut you out." },
  not_let_in = { "locked", "You were not let in", "Tell the host your name, and try again." },
  no_such_room = { "find", "No match has this code", "It may be over. Ask for a new code." },
  closing = { "door", "The server is closing", "Try again in a little while." },
  host_left = { "door", "The host left", "The match is over." },
  host_left_secrets = {
    "door",
    "The match is over",
    "The host is gone. Only they knew this game's secrets, so nobody can carry on.",
  },
  lost = { "signal", "The connection was lost", "Check the Wi-Fi, and join again." },
  no_server = { "gear", "This code needs a server", ASK },
  no_relay = { "gear", "This code needs a relay", ASK },
  server_silent = { "globe", "The server does not answer", "Is the internet on? " .. ASK },
  relay_silent = { "globe", "The relay does not answer", "Is the internet on? " .. ASK },
  other = { "puzzled", "That did not work" },
}

local troubles = {}

---@param trouble ShellTrouble
---@return string picture, string title, Widget advice
function troubles.tell(trouble)
  local picture, title, advice = unpack(TROUBLES[trouble.kind])
  -- A host may have written it. In a list it cannot push a button off the screen.
  return picture, title, ui.list({ parts.note(advice or parts.cut(trouble.text or "", 240)) })
end

return troubles
