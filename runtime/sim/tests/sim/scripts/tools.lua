-- What the suites share.
local tools = {}

-- Gives `rules` a tick that runs one of its functions as a test.
function tools.play(rules, name)
  local test = coroutine.create(rules[name])
  function rules.tick(game)
    local ok, cause = coroutine.resume(test, game)
    if not ok then error(cause, 0) end
    if coroutine.status(test) == "dead" then game:emit("passed") end
  end
  return rules
end

function tools.wait(ticks, each)
  for _ = 1, ticks do
    if each then each() end
    coroutine.yield()
  end
end

function tools.equal(is, expected)
  if is ~= expected then
    error(("expected %s, got %s"):format(tostring(expected), tostring(is)), 2)
  end
end

function tools.near(is, expected, within)
  local off = type(is) == "number" and math.abs(is - expected) or vector.magnitude(is - expected)
  if off > (within or 0.001) or off ~= off then
    error(("expected about %s, got %s"):format(tostring(expected), tostring(is)), 2)
  end
end

function tools.names(entities)
  local names = {}
  for at, entity in ipairs(entities) do
    names[at] = entity.name
  end
  return table.concat(names, " ")
end

local function spawner(defaults)
  return function(game, options)
    local all = table.clone(defaults)
    for key, value in pairs(options or {}) do
      all[key] = value
    end
    return game:spawn(all)
  end
end

-- Its top is at 0.
tools.floor =
  spawner({ shape = "box", body = "static", size = vec(100, 1, 100), position = vec(0, -0.5, 0) })
tools.block = spawner({ shape = "box", body = "static" })
tools.ball = spawner({ shape = "sphere" })
tools.balloon = spawner({ shape = "sphere", gravity = 0 })

return tools
