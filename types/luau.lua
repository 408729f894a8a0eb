---@meta
--- What Luau and Kumpu add to Lua 5.1's globals.

---Makes a vector.
---@param x number
---@param y number
---@param z number
---@return Vector
function vec(x, y, z) end

---@class VectorLibrary
---@field zero Vector
---@field one Vector
---@field create fun(x: number, y: number, z: number): Vector
---@field magnitude fun(v: Vector): number
---@field normalize fun(v: Vector): Vector Zero gives zero.
---@field dot fun(a: Vector, b: Vector): number
---@field cross fun(a: Vector, b: Vector): Vector
---@field angle fun(a: Vector, b: Vector, axis?: Vector): number
---@field lerp fun(a: Vector, b: Vector, t: number): Vector
---@field floor fun(v: Vector): Vector
---@field ceil fun(v: Vector): Vector
---@field abs fun(v: Vector): Vector
---@field sign fun(v: Vector): Vector
---@field clamp fun(v: Vector, min: Vector, max: Vector): Vector
---@field min fun(...: Vector): Vector
---@field max fun(...: Vector): Vector
vector = {}

---@param x number
---@param min number
---@param max number
---@return number
function math.clamp(x, min, max) end

---@param a number
---@param b number
---@param t number
---@return number
function math.lerp(a, b, t) end

---@param x number
---@return integer
function math.round(x) end

---@param x number
---@return integer
function math.sign(x) end

---@param x number
---@param y? number
---@param z? number
---@return number
function math.noise(x, y, z) end

---Takes `x` from one range to the same place in another.
---@param x number
---@param from_low number
---@param from_high number
---@param to_low number
---@param to_high number
---@return number
function math.map(x, from_low, from_high, to_low, to_high) end

---@param x number
---@return boolean
function math.isfinite(x) end

---@param x number
---@return boolean
function math.isinf(x) end

---@param x number
---@return boolean
function math.isnan(x) end

---A list of `count` times `value`.
---@generic T
---@param count integer
---@param value? T
---@return T[]
function table.create(count, value) end

---Copies a run of items to the place `to`.
---@generic T
---@param list T[]
---@param first integer
---@param last integer
---@param to integer
---@param into? T[]
---@return T[]
function table.move(list, first, last, to, into) end

---@param ... any
---@return table
function table.pack(...) end

---@param list table
---@param first? integer
---@param last? integer
---@return any ...
function table.unpack(list, first, last) end

---@generic T
---@param list T[]
---@param value T
---@return integer?
function table.find(list, value) end

---@generic T: table
---@param t T
---@return T
function table.clone(t) end

---@param t table
function table.clear(t) end

---@generic T: table
---@param t T
---@return T
function table.freeze(t) end

---@param t table
---@return boolean
function table.isfrozen(t) end

---@param text string
---@param separator? string
---@return string[]
function string.split(text, separator) end

---Like `type`, but an entity gives `"entity"`.
---@param value any
---@return string
function typeof(value) end

---@class Utf8Library
---@field len fun(text: string): integer?
---@field offset fun(text: string, character: integer, from?: integer): integer?
---@field char fun(...: integer): string
---@field codepoint fun(text: string, from?: integer, to?: integer): ...: integer
---@field codes fun(text: string): fun(): integer, integer
utf8 = {}

---Luau's `bit32`, as in Lua 5.2.
---@type table<string, function>
bit32 = {}

---Luau's `buffer`.
---@type table<string, function>
buffer = {}
