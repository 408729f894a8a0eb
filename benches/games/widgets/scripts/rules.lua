local COUNT = 1000

---@type Rules
local rules = { state = { count = COUNT } }

return rules
