-- F1: what an author needs to see inside a running match.
local ui = require("kumpu.ui")

local FAINT, RED, BLUE, GREEN, YELLOW = "#9fb0d0", "#ff8d7e", "#69bcff", "#62d26f", "#ffcf45"
-- As many as `shell:inspect` gives at a time.
local PAGE = 50
local REWINDS = { 2, 5, 10, 30 }
local MOST_ROWS, DEEPEST = 400, 12

---@type Theme
local THEME = {
  size = 16,
  shadow = false,
  accent = BLUE,
  on_accent = "#ffffff",
  track = "#ffffff1c",
  radius = 8,
  gap = 6,
}

---@param text string
---@param color? Color
---@return Widget
local function line(text, color)
  return ui.text({ text, color = color, width = "fill", align = "start" })
end

---@param overlay ShellOverlay
---@return Child
local function log(_, overlay)
  local rows = {}
  for index = #overlay.log, 1, -1 do
    local entry = overlay.log[index]
    local times = entry.count > 1 and "  ×" .. entry.count or ""
    table.insert(rows, line(entry.text .. times, entry.error and RED or nil))
  end
  return #rows > 0 and rows or line("Prints and errors come here, the newest first.", FAINT)
end

---Adds a row for each child of a branch, and for those below the ones that are open.
---@param shell Shell
---@param rows Widget[]
---@param parent { path: string, size: integer }
---@param depth integer
local function branches(shell, rows, parent, depth)
  -- For each open branch, how many of its children are skipped.
  local open = shell.memory.overlay.open
  local skip = open[parent.path] or 0
  ---@param props ButtonProps
  local function add(props)
    props.width, props.padding, props.background = "fill", 3, "#00000000"
    table.insert(props, 1, ui.stack({ width = depth * 14 }))
    table.insert(rows, props.press and ui.button(props) or ui.row(props))
  end
  for _, branch in ipairs(shell:inspect(parent.path, skip)) do
    if #rows >= MOST_ROWS then return end
    local is_open = open[branch.path] ~= nil and branch.size > 0
    add({
      ui.text({ branch.size == 0 and "" or is_open and "-" or "+", width = 14, color = YELLOW }),
      ui.text({ branch.key, color = BLUE }),
      line(branch.text),
      id = #branch.path < 200 and branch.path or nil,
      press = branch.size > 0 and function() open[branch.path] = not is_open and 0 or nil end
        or nil,
    })
    if is_open and depth < DEEPEST then branches(shell, rows, branch, depth + 1) end
  end
  if parent.size > PAGE or skip > 0 then
    local more = skip + PAGE < parent.size
    add({
      line(more and "Next " .. PAGE .. " of " .. parent.size or "Back to the first", YELLOW),
      press = function() open[parent.path] = more and skip + PAGE or 0 end,
    })
  end
end

---@param shell Shell
---@return Child
local function state(shell)
  local rows = {}
  branches(shell, rows, { path = "", size = 0 }, 0)
  if #rows == 0 then return line("No match is running.", FAINT) end
  rows.gap, rows.width = 0, "fill"
  return ui.column(rows)
end

---@param overlay ShellOverlay
---@return Child
local function time(_, overlay)
  local rows, total = {}, 0
  for _, script in ipairs(overlay.scripts) do
    total = total + script.ms
  end
  for index, script in ipairs(overlay.scripts) do
    rows[index] = ui.bar({
      value = script.ms,
      max = total,
      width = "fill",
      height = 28,
      color = "#3565a8",
      ui.text({ script.name, anchor = "left", x = 8 }),
      ui.text({ string.format("%.3f ms", script.ms), anchor = "right", x = -8 }),
    })
  end
  if #rows == 0 then return line("The host times the scripts of a running match.", FAINT) end
  return { line(string.format("%.3f ms in each tick", total), FAINT), rows }
end

---@param title string
---@param values number[]
---@param unit string
---@param color Color
---@return Child
local function graph(title, values, unit, color)
  local peak, recent = math.max(0, unpack(values)), 0
  local count = math.min(#values, 10)
  for index = #values - count + 1, #values do
    recent = recent + values[index] / count
  end
  return {
    ui.row({
      width = "fill",
      line(string.format("%s %.1f %s", title, recent, unit), color),
      ui.text({ string.format("peak %.1f", peak), color = FAINT }),
    }),
    ui.graph({ values = values, max = peak * 1.2, color = color, width = "fill", height = 60 }),
  }
end

---@param title string
---@param props SliderProps
---@return Widget
local function slider(title, props)
  props.width, props.height = "fill", 36
  return ui.row({
    width = "fill",
    ui.text({ title, width = 120, align = "start" }),
    ui.slider(props),
  })
end

---@param shell Shell
---@param overlay ShellOverlay
---@return Child
local function network(shell, overlay)
  local lag, loss = overlay.lag_ms, overlay.loss_percent
  return {
    graph("Round trip", overlay.rtt_ms, "ms", YELLOW),
    graph("Sent", overlay.sent_kb, "kB/s", GREEN),
    graph("Received", overlay.received_kb, "kB/s", BLUE),
    slider(string.format("Delay %d ms", lag), {
      id = "Delay",
      value = lag,
      max = 500,
      step = 10,
      change = function(value) shell:link(value, loss) end,
    }),
    slider(string.format("Loss %d%%", loss), {
      id = "Loss",
      value = loss,
      max = 50,
      step = 1,
      change = function(value) shell:link(lag, value) end,
    }),
  }
end

---@param shell Shell
---@return Child
local function rewind(shell)
  if shell.rewindable <= 0 then return false end
  local row = { width = "fill", line("Rewind") }
  for index, seconds in ipairs(REWINDS) do
    row[index + 1] = ui.button({
      seconds .. " s",
      width = 58,
      padding = 7,
      background = "#2a3550",
      -- The first that reaches past the start of the history goes as far as there is.
      enabled = shell.rewindable > (REWINDS[index - 1] or 0),
      press = function() shell:rewind(math.min(seconds, shell.rewindable)) end,
    })
  end
  return ui.row(row)
end

local TABS = { "Log", "State", "Time", "Network" }
local BODIES = { log, state, time, network }

---@type ShellScreen
return function(shell)
  if not shell.overlay then return false end
  shell.memory.overlay = shell.memory.overlay
    or { tab = 1, outlines = false, open = { ["/state"] = 0 } }
  local memory = shell.memory.overlay
  if memory.outlines then shell:draw_outlines() end

  local tabs = { width = "fill" }
  for index, tab in ipairs(TABS) do
    tabs[index] = ui.button({
      tab,
      width = "fill",
      padding = 9,
      background = index == memory.tab and "#3565a8" or "#2a3550",
      press = function() memory.tab = index end,
    })
  end
  local name, body = TABS[memory.tab], BODIES[memory.tab]
  local panel = ui.column({
    width = 360,
    padding = 10,
    background = "#101626e6",
    theme = THEME,
    ui.row(tabs),
    ui.list({ id = name, width = "fill", body(shell, shell.overlay) }),
    rewind(shell),
    ui.row({
      width = "fill",
      line("Collider outlines"),
      ui.toggle({
        id = "Collider outlines",
        value = memory.outlines,
        width = 52,
        height = 30,
        change = function(on) memory.outlines = on end,
      }),
    }),
  })
  -- It starts below the menu button, and is no higher than it needs to be.
  return ui.column({ anchor = "top-left", margin = 12, gap = 0, ui.stack({ height = 68 }), panel })
end
