-- 901 cubes of 1 m on a 2 m grid. Each is kicked and twisted every two seconds.

local COUNT, GRID, SIDE = 901, 2, 30

---@type Rules
local rules = {}

---@param most number
---@return number
local function either_way(most) return (math.random() * 2 - 1) * most end

function rules.start(game)
  game:spawn({ shape = "box", body = "static", position = vec(0, -0.5, 0), size = vec(999, 1, 999) })
  for at = 0, COUNT - 1 do
    game:spawn({
      shape = "box",
      position = vec(at % SIDE * GRID, 0.5, math.floor(at / SIDE) * GRID),
    })
  end
end

function rules.tick(game)
  for at = game.tick % 120 + 1, COUNT, 120 do
    local cube = game.entities[1 + at]
    cube:push(vec(either_way(4), 5, either_way(4)))
    cube:twist(vec(either_way(0.6), either_way(0.6), either_way(0.6)))
  end
end

return rules
