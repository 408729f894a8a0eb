local pad = require("shell.pad")

---@type ShellScreen
return function(shell)
  -- An online code is longer, which shows only once a local one is full.
  local is_online = shell.relay ~= "" and #(shell.memory.code or {}) > shell.code_length
  return pad(shell, {
    title = "Join Game",
    hint = "Tap the pictures that are on the host's screen",
    length = is_online and shell.online_code_length or shell.code_length,
  })
end
