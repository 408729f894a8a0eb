-- It walks a route to the nearest rival, or to a pickup when it is hurt, and shoots in bursts.
local kumpu = require("kumpu")
local robot = require("robot")

local PACE = 0.7 -- of a person's speed
local SLIP = 1.1 -- metres that its aim may be off
local KEEP_AWAY = 5 -- metres from a rival that it can see

---@type Bot
local bot = { state = { route = kumpu.list(kumpu.vector()), think_at = 0, trigger_held = false } }

---A route to the nearest thing with this tag that can be walked to.
---@param game SeatGame
---@param body Entity
---@param tag string
---@return Vector[]?
local function route_to(game, body, tag)
  local things, here = table.clone(game:tagged(tag)), body.position
  table.sort(
    things,
    function(a, b) return vector.magnitude(a.position - here) < vector.magnitude(b.position - here) end
  )
  for _, thing in ipairs(things) do
    local route = thing ~= body
      and thing.visible
      and game:route(here, thing.position, { radius = 0.55 })
    if route then return route end
  end
end

function bot.input(game, me)
  local body, memory = me.body, game.memory
  if not body then
    memory.route = {}
    return
  end
  local hurt = me.hearts == 1
  if game.time >= memory.think_at then
    memory.think_at = game.time + 0.5 + math.random() * 0.5
    memory.trigger_held = math.random() < 0.4
    memory.route = hurt and route_to(game, body, "pickup")
      or route_to(game, body, "robot")
      or route_to(game, body, "pickup")
      or {}
  end

  local target = robot.target(game, body)
  local close = target
    and not hurt
    and vector.magnitude(target.position - body.position) < KEEP_AWAY
  local way = memory.route[1] and (memory.route[1] - body.position) * vec(1, 0, 1) or vector.zero
  if vector.magnitude(way) < 0.3 then table.remove(memory.route, 1) end
  local slip = vec(math.sin(game.time * 3), 0, math.cos(game.time * 2)) * SLIP
  return {
    move = close and vector.zero or vector.normalize(way) * PACE,
    jump = close and math.random() < 0.01 or false,
    shoot = target ~= nil and memory.trigger_held,
    -- Its aim wanders and never leads, so a player who keeps running is hard to hit.
    aim = target and vector.normalize(target.position + slip - body.position),
  }
end

return bot
