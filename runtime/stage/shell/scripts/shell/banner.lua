-- A save that was refused, or a script's error, over whatever is showing. It is for the author.
local parts = require("shell.parts")
local ui = require("kumpu.ui")

---@param problem ShellProblem
---@return string
local function place(problem) return problem.file .. (problem.line and ":" .. problem.line or "") end

---@type ShellScreen
return function(shell)
  local memory = shell.memory
  local refused = shell.problem and place(shell.problem) .. shell.problem.message
  if memory.closed_problem ~= refused then memory.closed_problem = nil end
  if memory.closed_problem then refused = nil end
  local problem = refused and shell.problem or shell.error
  -- A stranger's game can raise errors at will, so none may lie over the way out.
  if not problem or memory.menu_shows then return false end

  local function close()
    if refused then
      memory.closed_problem = refused
    else
      shell:close_error()
    end
  end
  local banner = ui.row({
    anchor = "bottom",
    width = math.min(900, shell.screen.width - 32),
    padding = 14,
    align = "start",
    background = "#5c1420f0",
    border = 3,
    border_color = parts.RED,
    theme = { size = 20, shadow = false, on_accent = parts.INK, radius = 16 },
    parts.picture("warning", 48),
    ui.column({
      width = "fill",
      align = "start",
      gap = 6,
      ui.text({ place(problem), size = 22, color = parts.YELLOW, align = "start", wrap = false }),
      ui.list({ ui.text({ parts.cut(problem.message, 400), align = "start" }) }),
      refused and ui.text({
        "The last good version goes on.",
        size = 17,
        color = "#ffc9c2",
        align = "start",
      }),
      refused and shell.can_restart and ui.button({
        "Restart with the new version",
        padding = 12,
        background = parts.YELLOW,
        press = function() shell:restart() end,
      }),
    }),
    parts.key("cross", 48, { id = "Close", press = close }),
  })
  return ui.stack({ anchor = "bottom", height = 300, banner })
end
