return {
  input = function() return { buzz = true } end,
}
