-- Stand-ins for two functions of the `vector` library.
local atan2, cross, dot, magnitude = math.atan2, vector.cross, vector.dot, vector.magnitude

---Luau's own gives NaN for zero, which is what an idle stick sends.
---@param v Vector
---@return Vector
local function normalize(v)
  local length = magnitude(v)
  return length == 0 and v or v / length
end

---Luau's own goes by the platform's `atan2`.
---@param a Vector
---@param b Vector
---@param axis? Vector
---@return number
local function angle(a, b, axis)
  local normal = cross(a, b)
  local size = atan2(magnitude(normal), dot(a, b))
  return axis and dot(normal, axis) < 0 and -size or size
end

return normalize, angle
