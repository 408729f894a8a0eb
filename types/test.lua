---@meta kumpu.test

---`require("kumpu.test")`, in a game's `tests/*.lua`. `kumpu test` runs each case in a fresh match, on a
---simulated network and under a virtual clock, so a minute of play takes a moment and every run is the
---same. A case fails when it raises an error, and when any script of the game does.
---Cases run side by side, and the file is run afresh for each, so they share no locals.
---@class kumpu.test
local test = {}

---Declares a case. Its match is in the lobby, with the host seated and no saved data.
---@param name string
---@param run fun(match: TestMatch)
function test.case(name, run) end

---Fails unless the two are the same. Tables are compared by content, players and entities by id.
---@param actual any
---@param expected any
function test.equal(actual, expected) end

---Fails unless two numbers or two vectors are close.
---@param actual number|Vector
---@param expected number|Vector
---@param within? number 0.01 by default.
function test.near(actual, expected, within) end

---How a guest joins.
---@class TestGuest
---@field lag? number The round trip in milliseconds, 60 by default.
---@field jitter? number In milliseconds, 10 by default.
---@field loss? number The percentage of datagrams lost each way, 2 by default.
---@field bot? boolean Whether `bot.lua` plays the seat.

---A host and its guests. Time stands still except inside these calls and those of a seat.
---@class TestMatch
---@field host TestSeat
local Match = {}

---Adds a guest, and runs until it is seated and, after the start, sees the match.
---@param name? string
---@param options? TestGuest
---@return TestSeat
function Match:join(name, options) end

---Seats a bot on the host.
function Match:add_bot() end

---Presses Start, and runs until every seat sees the match.
function Match:start() end

---Lets time pass.
---@param seconds number
function Match:run(seconds) end

---Runs until `done` returns a true value, and returns that. Fails if it takes too long.
---@generic T
---@param done fun(): T
---@param seconds? number 10 by default.
---@return T
function Match:run_until(done, seconds) end

---Replaces the first `old` in a file with `new`, as if the author had saved it, and runs until every
---seat has the new version. The file on disk is not touched. Fails if the version is refused.
---@param path string Such as `"scripts/rules.lua"`.
---@param old string Plain text, not a pattern.
---@param new string
function Match:edit(path, old, new) end

---A copy of what one seat saw at one moment. It has the data of a view's `game` and none of its
---methods, and what is hidden from the seat is nil.
---@class TestGame
---@field state table<string, any> The match's fields.
---@field players table<string, any>[] Each has its fields, and `id`, `name`, `seat`, `is_host`, `is_bot` and `connected`.
---@field me table<string, any> This seat's player, one of `players`.
---@field entities TestEntity[]
---@field tick integer
---@field time number
---@field scene? string

---An entity in a copy.
---@class TestEntity
---@field id integer
---@field name string
---@field tag string
---@field position Vector
---@field rotation Vector
---@field velocity Vector
---@field owner? table<string, any>
---@field parent? TestEntity
---@field visible boolean
---@field grounded boolean
---@field label? string
---@field animation? string
---@field props any What its behaviour declares.
---@field state any

---One player's device. Its `view.lua` runs as it would behind a window.
---@class TestSeat
local Seat = {}

---What this seat sees now. A guest predicts its own actions and sees the rest a little late, so ask the
---host for the truth.
---@return TestGame
function Seat:game() end

---Sets the input in place of `view.input`. It holds until the next call, except that a pulse acts once.
---With no table, the view is in charge again.
---@param input? table<string, any>
function Seat:input(input) end

---Calls an RPC, as `game:call` does. Players and entities from a copy may be arguments.
---@param name string
---@param ... any
function Seat:call(name, ...) end

---Taps the button or toggle that has exactly this text or `id`. Fails if it is not enabled, and lists the
---buttons if there is none.
---@param label string
function Seat:press(label) end

---Whether `press` would find such a button.
---@param label string
---@return boolean
function Seat:can_press(label) end

---Types into the text entry that has this hint or `id`.
---@param hint string
---@param text string
function Seat:type(hint, text) end

---Whether any text on the screen contains this.
---@param text string
---@return boolean
function Seat:shows(text) end

---Puts a key or a mouse or pad button down, or lets it go.
---@param name string Such as `"w"`, `"space"` or `"pad_a"`.
---@param down boolean
function Seat:key(name, down) end

---Swipes from the middle of the screen, which is 960 by 600 units with y downward.
---@param x number
---@param y number
function Seat:swipe(x, y) end

---The arguments of each event of this name that has reached the seat, oldest first.
---@param name string
---@return any[][]
function Seat:events(name) end

---Says a phrase, the name of an icon, or free text if the game allows it. It works in the lobby too.
---@param text string
function Seat:say(text) end

---The chat that has reached the seat, oldest first.
---@return { name: string, text: string }[]
function Seat:chat() end

---Has the host mute this seat, or with false lets it speak again.
---@param on? boolean True.
function Seat:mute(on) end

---Quits the match, and runs until the host knows.
function Seat:leave() end

return test
