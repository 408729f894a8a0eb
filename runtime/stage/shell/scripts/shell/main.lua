-- Picks the screen for the moment.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@type table<string, ShellScreen>
local SCREENS = {
  menu = require("shell.menu"),
  join = require("shell.join"),
  find = require("shell.find"),
  connecting = require("shell.connecting"),
  offer = require("shell.download"),
  downloading = require("shell.download"),
  lobby = require("shell.lobby"),
  playing = require("shell.playing"),
  trouble = require("shell.trouble"),
}

---@param shell Shell
---@return string
local function current(shell)
  if shell.step ~= "idle" then return shell.step end
  if shell.trouble then return "trouble" end
  return shell.memory.page or "menu"
end

---@type ShellScreen
return function(shell)
  local name, memory = current(shell), shell.memory
  if (name == "find") ~= (memory.finding or false) then
    memory.finding = name == "find"
    shell:find(memory.finding)
  end
  -- A join that fails goes back to its page, with the code kept. One that works is done with both.
  if shell.lobby then
    memory.page, memory.code = nil, nil
  end
  if name ~= "playing" then memory.menu = nil end

  return ui.stack({
    id = name,
    width = "fill",
    height = "fill",
    theme = parts.THEME,
    modal = name ~= "playing",
    name ~= "playing" and parts.backdrop(shell),
    SCREENS[name](shell),
  })
end
