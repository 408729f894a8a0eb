-- What a robot can do. `walk` and `shoot` are called from `rules.control`, so a guest runs them
-- ahead of the host, and its own steps and shots show at once.

local RUN, JUMP, GRAVITY = 6.5, 9, 24
local SHOT_SPEED, SHOT_PAUSE = 16, 0.45
local SINGLE, TRIPLE = { 0 }, { -0.2, 0, 0.2 } -- how far to the side each shot of a volley veers
local SIGHT = 10 -- metres
local UP = vec(0, 1, 0)

local robot = {}

---@param game Game
---@param player Player
---@param ground Vector
---@return Entity
function robot.spawn(game, player, ground)
  local body = game:spawn({
    shape = "capsule",
    size = vec(0.9, 1.7, 0.9),
    body = "character",
    model = "assets/robot.glb",
    animation = "idle",
    tag = "robot",
    owner = player,
    color = player.color,
    position = ground + UP,
  })
  body.forward = vec(-ground.x, 0, -ground.z)
  return body
end

---@param game Game
---@param player Player
---@param dt number
function robot.walk(game, player, dt)
  local body, input = player.body, player.input
  if body.grounded and player.rise <= 0 then
    player.rise = input.jump and JUMP or 0
    if input.jump then player:emit("jump") end
  end
  player.rise = player.rise - GRAVITY * dt

  local move = vec(input.move.x, 0, input.move.z)
  body:move((move * RUN + UP * player.rise) * dt)
  body.forward = move
  body.animation = not body.grounded and "jump" or move == vector.zero and "idle" or "run"
end

---@param game Game
---@param player Player
function robot.shoot(game, player)
  if game.time < player.shoot_at then return end
  player.shoot_at = game.time + SHOT_PAUSE

  local body = player.body
  local aim = player.input.aim == vector.zero and body.forward or vector.normalize(player.input.aim)
  body.forward = vec(aim.x, 0, aim.z)
  for _, veer in ipairs(game.time < player.triple_until and TRIPLE or SINGLE) do
    game:spawn({
      shape = "sphere",
      size = vector.one * 0.45,
      sensor = true,
      gravity = 0,
      behaviour = "shot",
      tag = "shot",
      owner = player,
      color = player.color,
      position = body.position + aim * 0.6,
      velocity = (aim + vector.cross(aim, UP) * veer) * SHOT_SPEED,
    })
  end
  game:emit("shoot", body.position)
end

---The nearest robot that is in plain sight and not behind. Views and bots both aim with this.
---@param game Match
---@param body Entity
---@return Entity?
function robot.target(game, body)
  local target, nearest = nil, SIGHT
  for _, other in ipairs(game:tagged("robot")) do
    local way = other.position - body.position
    local distance = vector.magnitude(way)
    if distance < nearest and vector.dot(way, body.forward) > 0 then
      local hit = game:raycast(body.position, way, distance, { ignore = body })
      if hit and hit.entity == other then
        target, nearest = other, distance
      end
    end
  end
  return target
end

---The way to shoot to meet a target that keeps running as it does now.
---@param body Entity
---@param target Entity
---@return Vector
function robot.lead(body, target)
  local way, run = target.position - body.position, target.velocity * vec(1, 0, 1)
  local first_guess = way + run * vector.magnitude(way) / SHOT_SPEED
  return vector.normalize(way + run * vector.magnitude(first_guess) / SHOT_SPEED)
end

return robot
