-- `test.equal` and `test.near`.
local test = {}

---Tables that hold themselves have to end somewhere.
local DEEPEST = 32

---What a player or an entity of a copy is called, and nil for anything else.
---@param value any
---@return string?
local function reference(value)
  local kind = type(value) == "table" and getmetatable(value)
  return (kind == "player" or kind == "entity") and kind .. " " .. value.id or nil
end

---@param value any
---@return string
local function show(value)
  if type(value) == "string" then return string.format("%q", value) end
  if type(value) == "vector" then
    return string.format("vec(%.7g, %.7g, %.7g)", value.x, value.y, value.z)
  end
  return reference(value) or type(value) == "table" and "a table" or tostring(value)
end

---Raises the first difference.
---@param actual any
---@param expected any
---@param place string The keys that lead here.
---@param depth integer
local function compare(actual, expected, place, depth)
  local ours, theirs = reference(actual), reference(expected)
  if actual == expected or ours and ours == theirs then return end
  if ours or theirs or type(actual) ~= "table" or type(expected) ~= "table" then
    local where = place == "" and "" or " at " .. place
    error("expected " .. show(expected) .. where .. ", got " .. show(actual), 0)
  end
  if depth > DEEPEST then error("the tables are over " .. DEEPEST .. " deep", 0) end
  for key, value in pairs(expected) do
    compare(actual[key], value, place .. "[" .. show(key) .. "]", depth + 1)
  end
  for key, value in pairs(actual) do
    if expected[key] == nil then compare(value, nil, place .. "[" .. show(key) .. "]", depth) end
  end
end

---@param actual any
---@param expected any
function test.equal(actual, expected) compare(actual, expected, "", 0) end

---@param actual any
---@param expected any
---@param within? number
function test.near(actual, expected, within)
  within = within or 0.01
  local kind, distance = type(actual) == type(expected) and type(actual), math.huge
  if kind == "number" then distance = math.abs(actual - expected) end
  if kind == "vector" then distance = vector.magnitude(actual - expected) end
  -- In this order, NaN is never near.
  if distance <= within then return end
  error("expected " .. show(expected) .. " to within " .. within .. ", got " .. show(actual), 0)
end

return test
