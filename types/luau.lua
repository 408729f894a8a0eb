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
