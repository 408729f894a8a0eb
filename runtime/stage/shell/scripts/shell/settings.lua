-- For a grown-up: where games beyond this network are found.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local ADDRESS_LENGTH = 255

---@param shell Shell
---@param field { key: "server"|"relay", title: string, about: string, save: fun(shell: Shell, address: string) }
---@return Widget
local function address(shell, field)
  local typed, saved = shell.memory.typed, shell[field.key]
  -- Asked anew at Enter, since the last letters may have come in that very frame.
  local function trimmed() return (typed[field.key] or saved):match("^%s*(.-)%s*$") end
  local function save() field.save(shell, trimmed()) end
  local is_saved = trimmed() == saved
  return parts.card({
    width = "fill",
    align = "start",
    gap = 8,
    ui.row({
      ui.text({ field.title, size = 32 }),
      saved ~= "" and is_saved and parts.note("saved"),
    }),
    ui.text({ field.about, size = 22, color = parts.FAINT, align = "start" }),
    ui.row({
      width = "fill",
      ui.entry({
        id = field.title,
        value = typed[field.key] or saved,
        hint = "None",
        max = ADDRESS_LENGTH,
        width = "fill",
        height = 68,
        align = "start",
        radius = 16,
        change = function(text) typed[field.key] = text end,
        press = save,
      }),
      parts.key("tick", 68, {
        id = "Save " .. field.key,
        radius = 16,
        background = parts.GREEN,
        enabled = not is_saved,
        press = save,
      }),
    }),
  })
end

---@type ShellScreen
return function(shell)
  local memory = shell.memory
  memory.typed = memory.typed or {}
  local function back()
    memory.page, memory.typed = nil, nil
  end
  local list = ui.list({
    width = math.min(760, shell.screen.width - 36),
    height = "fill",
    address(shell, {
      key = "server",
      title = "Server",
      about = "The address of a server that has rooms to play in.",
      save = shell.set_server,
    }),
    address(shell, {
      key = "relay",
      title = "Relay",
      about = "Lets friends in other homes play together. All need the same one.",
      save = shell.set_relay,
    }),
  })
  return parts.page("Settings", back, list)
end
