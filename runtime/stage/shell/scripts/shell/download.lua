-- Asks before the host's game is fetched, and then shows how far it has come.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@param bytes number
---@return string
local function size(bytes)
  if bytes < 1e6 then return string.format("%d kB", math.ceil(bytes / 1e3)) end
  return string.format("%.1f MB", bytes / 1e6)
end

---@type ShellScreen
return function(shell)
  local download = shell.download or { game = "", done = 0, total = 0 }
  local asking = shell.step == "offer"
  return parts.notice(parts.picture("download", 140), parts.cut(download.game, 40), {
    asking and parts.note("Get this game from the host? It is " .. size(download.total) .. ".")
      or {
        ui.bar({
          value = download.done,
          max = download.total,
          width = "fill",
          height = 36,
          color = parts.GREEN,
        }),
        parts.note(size(download.done) .. " of " .. size(download.total)),
      },
    ui.row({
      width = "fill",
      parts.button("cross", asking and "No" or "Stop", {
        width = "fill",
        background = parts.RED,
        key = parts.BACK_KEYS,
        press = function() shell:leave() end,
      }),
      asking and parts.button("tick", "Get it", {
        width = "fill",
        background = parts.GREEN,
        press = function() shell:agree() end,
      }),
    }),
  })
end
