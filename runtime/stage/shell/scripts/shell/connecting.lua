local parts = require("shell.parts")

---@type ShellScreen
return function(shell)
  local knocking = shell.step == "knocking"
  local picture = parts.picture(knocking and "door" or "join", 150)
  return parts.notice(picture, knocking and "Knock, knock" or "Connecting", {
    knocking and parts.note("Waiting for the host to let you in."),
    parts.dots(shell),
    parts.button("back", "Back", {
      width = 240,
      key = parts.BACK_KEYS,
      press = function() shell:leave() end,
    }),
  })
end
