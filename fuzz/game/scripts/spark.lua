local spark = { predicted = true, props = { life = 6 }, state = { age = 0 } }

---@param _ Game
---@param self Entity
function spark.tick(_, self)
  self.state.age = self.state.age + 1
  if self.state.age > self.props.life then self:destroy() end
end

return spark
