-- What a card is and where it fits. The rules, the view and the bot all ask here.
local kumpu = require("kumpu")

---@class Card
---@field suit string
---@field rank string

local cards = {
  suits = { "heart", "star", "leaf", "drop" },
  ranks = { "1", "2", "3", "4", "5", "6", "7", "skip", "+2", "wild" },
}

cards.declaration = { suit = kumpu.enum(cards.suits), rank = kumpu.enum(cards.ranks) }

---@param card Card
---@param top Card
---@return boolean
function cards.fits(card, top)
  return card.rank == "wild" or card.suit == top.suit or card.rank == top.rank
end

---Where a card is in a hand. A wild card is played as any suit, so its own does not matter.
---@param hand Card[]
---@param card Card
---@return integer?
function cards.find(hand, card)
  for index, held in ipairs(hand) do
    if held.rank == card.rank and (held.suit == card.suit or card.rank == "wild") then
      return index
    end
  end
end

---One of each card.
---@return Card[]
function cards.all()
  local all = {}
  for _, suit in ipairs(cards.suits) do
    for _, rank in ipairs(cards.ranks) do
      table.insert(all, { suit = suit, rank = rank })
    end
  end
  return all
end

return cards
