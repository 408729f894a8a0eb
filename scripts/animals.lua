-- Each seat has a colour and a face, so a player who cannot read, or cannot tell two colours
-- apart, still finds their ball and their score.

---@class Animal
---@field face string
---@field color string

---@type Animal[]
local ANIMALS = {
  { face = "assets/animals/fox.svg", color = "#ff5c3d" },
  { face = "assets/animals/bear.svg", color = "#3d9bff" },
  { face = "assets/animals/pig.svg", color = "#ff8ac2" },
  { face = "assets/animals/cat.svg", color = "#a56bff" },
  { face = "assets/animals/frog.svg", color = "#17cfb0" },
  { face = "assets/animals/chick.svg", color = "#ffd92e" },
  { face = "assets/animals/panda.svg", color = "#cdd5ea" },
  { face = "assets/animals/owl.svg", color = "#c98a4e" },
}

local animals = {}

---@param player Player
---@return Animal
function animals.of(player) return ANIMALS[(player.seat - 1) % #ANIMALS + 1] end

return animals
