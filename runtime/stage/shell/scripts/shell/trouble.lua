-- Why joining failed, or why a match ended.
local parts = require("shell.parts")

-- A picture, what happened, and what to do about it.
local TROUBLES = {
  wrong_icon = { "puzzled", "A picture is wrong", "Look at the host's screen and try again." },
  no_answer = { "signal", "Nobody answered", "Is the host's game open, on the same Wi-Fi?" },
  full = { "crowd", "The match is full", "Try again when somebody has left." },
  locked = { "locked", "The match is locked", "Ask the host to unlock it." },
  incompatible = { "puzzled", "A different Kumpu", "You and the host need the same version." },
  removed = { "door", "You were removed", "The host took you out of the match." },
  host_left = { "door", "The host left", "The match is over." },
  lost = { "signal", "The connection was lost", "Check the Wi-Fi, and join again." },
  other = { "puzzled", "That did not work" },
}

---@type ShellScreen
return function(shell)
  local trouble = shell.trouble or { kind = "other" }
  local picture, title, advice = unpack(TROUBLES[trouble.kind])
  return parts.notice(parts.picture(picture, 140), title, {
    parts.note(advice or parts.cut(trouble.text or "", 240)),
    parts.button("tick", "OK", {
      width = 240,
      background = parts.GREEN,
      key = parts.BACK_KEYS,
      press = function() shell:dismiss() end,
    }),
  })
end
