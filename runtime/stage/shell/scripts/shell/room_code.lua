local pad = require("shell.pad")

---@type ShellScreen
return function(shell)
  return pad(shell, {
    title = "Room code",
    hint = "Tap the pictures that your friend's room has",
    length = shell.room_code_length,
    back = "rooms",
  })
end
