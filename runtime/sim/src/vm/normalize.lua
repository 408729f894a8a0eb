-- Luau's own `vector.normalize` gives NaN for zero, which is what an idle stick sends.
local magnitude = vector.magnitude

---@param v Vector
---@return Vector
return function(v)
  local length = magnitude(v)
  return length == 0 and v or v / length
end
