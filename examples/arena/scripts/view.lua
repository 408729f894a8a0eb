local hud = require("hud")
local robot = require("robot")

local CAMERA_PITCH, CAMERA_DISTANCE = 0.8, 14

---@type View
local view = { state = { focus = vector.zero }, on = {} }

function view.input(game, controls)
  local body = game.me.body
  local target = body and robot.target(game, body)
  return { move = controls.move, aim = target and robot.lead(body, target) }
end

---A spot on the ground shows where a jump will land.
---@param game ViewGame
---@param body Entity
local function draw_shadow(game, body)
  local ground = game:raycast(body.position, vec(0, -1, 0), 6, { ignore = body })
  if not ground then return end
  game:draw({
    shape = "cylinder",
    size = vec(1, 0.04, 1),
    position = ground.position,
    color = "#00000048",
  })
end

function view.update(game, dt)
  local camera, memory, body = game.camera, game.memory, game.me.body
  if body and body.position.y > 0 then -- it does not follow a fall
    memory.focus = vector.lerp(memory.focus, body.position, math.min(8 * dt, 1))
  end
  camera:turn(game.controls.look)
  camera.pitch = CAMERA_PITCH
  camera:follow(memory.focus + vec(0, 0.5, 0), CAMERA_DISTANCE)

  for _, pickup in ipairs(game:tagged("pickup")) do
    local visual = game:visual(pickup)
    visual.rotation = vec(0, game.time * 2, 0)
    visual.offset = vec(0, 0.15 * math.sin(game.time * 3), 0)
  end
  for _, player in ipairs(game.players) do
    if player.body then
      draw_shadow(game, player.body)
      local visual = game:visual(player.body)
      visual.animation_loop = player.body.animation ~= "jump"
      visual.visible = game.time >= player.shield_until or game.time % 0.25 > 0.08
    end
  end
end

---@param game ViewGame
function view.on.jump(game) game:sound("assets/jump.ogg", { volume = 0.5 }) end

---@param game ViewGame
function view.on.won(game) game:sound("assets/won.ogg") end

---@param game ViewGame
---@param at Vector
function view.on.shoot(game, at) game:sound("assets/shoot.ogg", { at = at }) end

---@param game ViewGame
---@param at Vector
function view.on.pickup(game, at)
  game:sound("assets/pickup.ogg", { at = at })
  game:effect({ particles = { burst = 20, life = 0.6 }, color = "gold" }, at)
end

---@param game ViewGame
---@param at Vector
---@param victim Player?
function view.on.hit(game, at, victim)
  game:sound("assets/hit.ogg", { at = at })
  game:effect({ particles = { burst = 12, life = 0.4, spread = 5 }, color = "white" }, at)
  if victim == game.me then game.camera:shake(0.2) end
end

---@param game ViewGame
---@param at Vector
---@param color Color
function view.on.knockout(game, at, color)
  game:sound("assets/hit.ogg", { at = at, pitch = 0.5 })
  game:effect(
    { particles = { burst = 50, size = 0.5, spread = 6, gravity = 8 }, color = color },
    at
  )
end

view.ui = hud

return view
