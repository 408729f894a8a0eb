-- The controls of a recording, along the bottom of the screen.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

local SKIP = 5

---@param seconds number
---@return string
local function clock(seconds) return string.format("%d:%02d", seconds / 60, seconds % 60) end

---@type ShellScreen
return function(shell)
  local replay = shell.replay
  if not replay then return false end
  local over = replay.position >= replay.length
  local still = replay.paused or over

  ---@param by number
  ---@return fun()
  local function skip(by)
    return function() shell:seek(math.clamp(replay.position + by, 0, replay.length)) end
  end
  local function play_or_pause()
    if over then shell:seek(0) end
    shell:pause(not still)
  end
  return ui.row({
    anchor = "bottom",
    margin = 12,
    width = math.min(860, shell.screen.width - 24),
    padding = 8,
    gap = 8,
    background = parts.PAPER,
    theme = { radius = 16 },
    parts.key("skip_back", 52, {
      id = "Skip back",
      background = parts.WELL,
      key = { "left", "pad_left" },
      press = skip(-SKIP),
    }),
    parts.key(still and "play" or "pause", 52, {
      id = "Play or pause",
      background = parts.GREEN,
      key = { "space", "pad_a" },
      press = play_or_pause,
    }),
    parts.key("skip_on", 52, {
      id = "Skip on",
      background = parts.WELL,
      key = { "right", "pad_right" },
      press = skip(SKIP),
    }),
    ui.slider({
      id = "Position",
      width = "fill",
      value = replay.position,
      max = math.max(replay.length, 0.001),
      color = parts.BLUE,
      change = function(seconds) shell:seek(seconds) end,
    }),
    -- A fixed width, so that the slider does not move under a finger as the digits change.
    ui.text({
      clock(replay.position) .. " / " .. clock(replay.length),
      size = 20,
      width = 150,
      wrap = false,
    }),
  })
end
