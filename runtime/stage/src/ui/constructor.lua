-- Makes a constructor of `kumpu.ui`. One runs for every widget in every frame, so it calls Rust
-- only the first time that a line uses it, and for a mistake.

---@param info fun(level: integer, what: string): string?, integer Luau's `debug.info`.
---@param stamp fun(props: any): table Gives a table the metatable of the line that called.
---@param has_content boolean Whether a text or a path may stand for the table.
---@return fun(props: any): table
return function(info, stamp, has_content)
  local by_script = {}
  return function(props)
    if has_content and (type(props) == "string" or type(props) == "number") then
      props = { props }
    end
    local script, line = info(2, "sl")
    local by_line = by_script[script]
    local known = by_line and by_line[line]
    local is_plain = type(props) == "table" and getmetatable(props) == nil
    if known and is_plain and not table.isfrozen(props) then return setmetatable(props, known) end

    stamp(props)
    -- Any other caller, such as `pcall`, works for many lines.
    if script and string.sub(script, -4) == ".lua" then
      by_script[script] = by_line or {}
      by_script[script][line] = getmetatable(props)
    end
    return props
  end
end
