-- Why joining failed, or why a match ended.
local parts = require("shell.parts")
local troubles = require("shell.troubles")

---@type ShellScreen
return function(shell)
  local picture, title, advice = troubles.tell(shell.trouble or { kind = "other" })
  return parts.notice(parts.picture(picture, 140), title, {
    advice,
    parts.button("tick", "OK", {
      width = 240,
      background = parts.GREEN,
      key = parts.BACK_KEYS,
      press = function() shell:dismiss() end,
    }),
  })
end
