-- The rooms of the server in the settings.
local listing = require("shell.listing")
local parts = require("shell.parts")
local troubles = require("shell.troubles")
local ui = require("kumpu.ui")

---@param picture string
---@param rest Child
---@return Widget
local function in_place_of_list(picture, rest)
  return ui.stack({
    width = "fill",
    height = "fill",
    parts.card({ width = "fill", parts.picture(picture, 110), rest }),
  })
end

---@param shell Shell
---@return Widget
local function rooms(shell)
  if shell.rooms_trouble then
    local picture, title, advice = troubles.tell(shell.rooms_trouble)
    return in_place_of_list(picture, { title, advice })
  elseif not shell.rooms then
    return in_place_of_list("find", { "Asking the server", parts.dots(shell) })
  elseif #shell.rooms == 0 then
    return in_place_of_list("globe", { "No rooms yet", parts.note("Be the first to play.") })
  end
  local matches = {}
  for index, room in ipairs(shell.rooms) do
    matches[index] = {
      id = table.concat(room.code, "-"),
      game = room.game,
      note = room.started and "playing" or "",
      code = room.code,
      players = room.players,
      max_players = room.max_players,
      press = function() shell:join(room.code) end,
    }
  end
  return listing(matches, "fill")
end

---@type ShellScreen
return function(shell)
  local tall = parts.is_tall(shell)
  local quick = parts.half_button(shell, "play", "Quick join", {
    height = 112,
    size = 38,
    background = parts.GREEN,
    key = "pad_start",
    press = function() shell:quick_join() end,
  })
  local others = {
    width = "fill",
    parts.half_button(shell, "plus", "New room", {
      background = parts.BLUE,
      press = function() shell:new_room() end,
    }),
    parts.half_button(shell, "join", "Room code", {
      press = function() shell.memory.page = "room_code" end,
    }),
  }
  local width = math.min(1060, shell.screen.width - 36)
  local body = tall
      and ui.column({ width = width, height = "fill", quick, ui.row(others), rooms(shell) })
    or ui.row({
      width = width,
      height = "fill",
      gap = 18,
      align = "start",
      ui.column({ width = shell.screen.width < 900 and 120 or 340, quick, ui.column(others) }),
      rooms(shell),
    })
  return parts.page("Rooms", function() shell.memory.page = nil end, body)
end
