-- Picks the screen for the moment.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@type table<string, ShellScreen>
local SCREENS = {
  menu = require("shell.menu"),
  join = require("shell.join"),
  find = require("shell.find"),
  rooms = require("shell.rooms"),
  room_code = require("shell.room_code"),
  settings = require("shell.settings"),
  connecting = require("shell.connecting"),
  knocking = require("shell.connecting"),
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

-- Each of these pages has the program look for matches for as long as it shows.
local SEARCHES = { find = "find", rooms = "browse" }

---@type ShellScreen
return function(shell)
  local name, memory = current(shell), shell.memory
  if SEARCHES[name] ~= memory.search then
    if memory.search then shell[memory.search](shell, false) end
    memory.search = SEARCHES[name]
    if memory.search then shell[memory.search](shell, true) end
  end
  -- A join that fails goes back to its page, with the code kept. One that works is done with both.
  if shell.lobby then
    memory.page, memory.code = nil, nil
  elseif shell.step == "idle" then
    memory.draft, memory.host_changes, memory.new_host_until = nil, nil, nil
  end
  if not shell.can_carry_on then memory.host_gone_at = nil end
  if name ~= memory.screen then
    memory.screen, memory.panel = name, nil
  end

  memory.menu_shows = nil
  local content = SCREENS[name](shell)
  memory.menu_shows = memory.panel == "menu" or shell.can_carry_on
  return ui.stack({
    id = name,
    width = "fill",
    height = "fill",
    theme = parts.THEME,
    modal = name ~= "playing",
    name ~= "playing" and parts.backdrop(shell),
    content,
  })
end
