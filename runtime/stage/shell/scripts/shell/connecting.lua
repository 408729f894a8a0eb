local parts = require("shell.parts")

---@type ShellScreen
return function(shell)
  return parts.notice(parts.picture("join", 150), "Connecting", {
    parts.dots(shell),
    parts.button("back", "Back", {
      width = 240,
      key = parts.BACK_KEYS,
      press = function() shell:leave() end,
    }),
  })
end
