---@meta kumpu
--- Rules, behaviours and bots. Units are metres, seconds and radians, with Y up and +Z forward.

---Luau's native vector. It is a value, like a number: make a new one to change a part.
---@class Vector
---@field x number
---@field y number
---@field z number
---@operator add(Vector): Vector
---@operator sub(Vector): Vector
---@operator mul(Vector|number): Vector
---@operator div(Vector|number): Vector
---@operator unm: Vector

---`"#f80"`, `"#ff8800"`, `"#ff880080"`, a CSS name such as `"tomato"`, or a vector of red, green
---and blue from 0 to 1.
---@alias Color string|Vector

---@alias ShapeName "sphere"|"box"|"capsule"|"cylinder"|"cone"

---A type made by `kumpu.number` and the like. A bare value is short for its type with that
---default, and a table of declarations is a record.
---@alias Declaration any

---@class TypeOptions
---@field default? any
---@field min? number The least number, or the least length of a string, list or map.
---@field max? number The greatest number, or the greatest length of a vector, string, list or map. Numbers and vectors in state and input are clamped; an RPC outside its range is refused.
---@field step? number Guests get it rounded to this. Without it, a number travels exactly.
---@field to? "all"|"owner"|"team"|"host" Who may see it; it reads nil to others. `"team"` means the players whose declared field `team` equals the owner's.
---@field pulse? boolean For input: it counts for exactly one tick, however late it arrives.

---@class Kumpu
local kumpu = {}

---@param options? TypeOptions
---@return Declaration
function kumpu.number(options) end

---@param options? TypeOptions
---@return Declaration
function kumpu.string(options) end

---@param options? TypeOptions
---@return Declaration
function kumpu.boolean(options) end

---@param options? TypeOptions
---@return Declaration
function kumpu.vector(options) end

---Takes any `Color`, and holds it as a vector.
---@param options? TypeOptions
---@return Declaration
function kumpu.color(options) end

---The path of a scene file. As a prop, the editor offers the game's prefabs.
---@param options? TypeOptions
---@return Declaration
function kumpu.prefab(options) end

---An entity or nil. When the entity is gone it reads nil, and leaves any list or map. As a prop,
---the editor offers the scene's nodes.
---@param options? TypeOptions
---@return Declaration
function kumpu.entity(options) end

---A player or nil. When the player is gone it reads nil, and leaves any list or map.
---@param options? TypeOptions
---@return Declaration
function kumpu.player(options) end

---One of these strings, by default the first.
---@param choices string[]
---@param options? TypeOptions
---@return Declaration
function kumpu.enum(choices, options) end

---A plain Lua list, with no holes.
---@param of Declaration
---@param options? TypeOptions
---@return Declaration
function kumpu.list(of, options) end

---A plain Lua table. Its keys are strings, numbers, booleans, enums, entities or players.
---@param key Declaration
---@param of Declaration
---@param options? TypeOptions
---@return Declaration
function kumpu.map(key, of, options) end

---The same as a bare table of declarations, for when it needs options such as `to`.
---@param fields table<string, Declaration>
---@param options? TypeOptions
---@return Declaration
function kumpu.record(fields, options) end

---What `scripts/rules.lua` returns. Any other function in it can be named by `game:after`
---or by a call on saved data.
---@class Rules
---@field state? table<string, Declaration> The fields of the match: `game.state`.
---@field player? table<string, Declaration> The fields of each player.
---@field input? table<string, Declaration> The fields of `player.input`.
---@field rpc? table<string, Rpc> What views and bots may `game:call`.
---@field chat? Chat|false What players may say to each other. By default, a few phrases and icons.
---@field start? fun(game: Game) At Start and at each restart, with `game.players` filled.
---@field join? fun(game: Game, player: Player) For each player after `start`, and for each later arrival.
---@field leave? fun(game: Game, player: Player) When a player quits or their grace period ends. Then what they own is destroyed.
---@field control? fun(game: Game, player: Player, dt: number) Each tick for each player. A guest also runs it ahead of the host for its own, so it may run several times for one tick.
---@field tick? fun(game: Game, dt: number) Each tick, on the host alone.
---@field reload? fun(game: Game) Before the first tick of a new version.
---@field visible? fun(game: Game, player: Player, entity: Entity): boolean? Whether a player may see an entity; nil leaves it to `view_distance`. It runs for every pair in every tick, and must change nothing. A player always sees what they own.
---@field [string] any

---@class Rpc
---@field args? Declaration[]|table<string, Declaration> A list of declarations, passed one by one after `player`. With names, they come as one table.
---@field rate? number Calls a second from each player, 20 by default. More are dropped.
---@field run fun(game: Game, player: Player, ...: any)

---@alias ChatIcon "smile"|"laugh"|"wow"|"sad"|"wave"|"thumb"|"heart"|"star"|"sun"|"moon"|"apple"|"fish"|"cat"|"bird"|"tree"|"flower"|"car"|"boat"|"house"|"ball"|"key"|"cake"

---@class Chat
---@field phrases? string[] Up to 16, of up to 32 characters.
---@field icons? ChatIcon[] Up to 16, by default the first 8.
---@field free_text? boolean Whether players may type lines of up to 200 characters.
---@field rate? number Messages a second from each player, 1 by default.
---@field run? fun(game: Game, player: Player, text: string): string? Returns the free text to show, or nil to drop it.

---What a behaviour script returns. It runs on the host alone unless it is `predicted`.
---@class Behaviour
---@field props? table<string, Declaration> Set in the editor or by `spawn`, and read as `self.props`.
---@field state? table<string, Declaration> Read and written as `self.state`.
---@field predicted? boolean Guests also run it ahead of the host, as for a platform that players stand on.
---@field spawn? fun(game: Game, self: Entity)
---@field tick? fun(game: Game, self: Entity, dt: number)
---@field contact? fun(game: Game, self: Entity, other: Entity, hit: Contact) Two solid bodies began to touch.
---@field trigger? fun(game: Game, self: Entity, other: Entity) A body entered a sensor. Both get the call.
---@field trigger_end? fun(game: Game, self: Entity, other: Entity) It left again.
---@field destroy? fun(game: Game, self: Entity)

---@class Contact
---@field position Vector
---@field normal Vector Points from `other` to `self`.

---What `scripts/bot.lua` returns.
---@class Bot
---@field state? table<string, Declaration> The fields of `game.memory`.
---@field input? fun(game: SeatGame, me: Player): table? Each tick. Returns the fields of `rules.input`, or nothing.
---@field on? table<string, fun(game: SeatGame, ...: any)> Handlers for events.

---What every script can read of the match.
---@class Match
---@field state any The fields declared in `rules.state`.
---@field players Player[] By seat. Spectators are not among them.
---@field entities Entity[] Oldest first.
---@field tick integer Counts on through restarts, as `time` does.
---@field time number Seconds since Start.
---@field scene string? The path of the level.
local Match = {}

---The oldest entity with this name.
---@param name string
---@return Entity?
function Match:find(name) end

---All entities with this tag, oldest first.
---@param tag string
---@return Entity[]
function Match:tagged(tag) end

---The first body on a line.
---@param from Vector
---@param direction Vector
---@param reach number
---@param filter? Filter
---@return Hit?
function Match:raycast(from, direction, reach, filter) end

---The first body that a shape meets when it slides along a line.
---@param probe Probe
---@param direction Vector
---@param reach number
---@param filter? Filter
---@return Hit?
function Match:shapecast(probe, direction, reach, filter) end

---All bodies that a shape touches, oldest first.
---@param probe Probe
---@param filter? Filter
---@return Entity[]
function Match:overlap(probe, filter) end

---A way to walk over the static bodies: the points on the ground to head for in turn, or nil when
---there is none.
---@param from Vector
---@param to Vector
---@param walker? Walker
---@return Vector[]?
function Match:route(from, to, walker) end

---@class Probe
---@field shape ShapeName
---@field size Vector The full extent.
---@field position Vector
---@field rotation? Vector

---@class Filter
---@field ignore? Entity
---@field hits? integer[] The layers to look in, by default all.
---@field sensors? boolean Whether sensors count.
---@field seen_by? Player On the host, puts other players and moving bodies where this player's screen had them, up to 0.5 s back. A shot that looked like a hit then is one.

---@class Hit
---@field entity Entity
---@field position Vector
---@field normal Vector
---@field distance number

---@class Walker
---@field radius? number 0.4 by default.
---@field height? number 1.8 by default.
---@field step? number The highest ledge that it can climb, 0.35 by default.

---The match as rules and behaviours have it.
---@class Game : Match
---@field saved GameSaved What the game keeps from match to match.
local Game = {}

---@param options Spawn
---@return Entity
function Game:spawn(options) end

---Sends an event to `on` in every view and bot. Arguments may be nil, booleans, numbers, strings,
---vectors, entities, players and tables of these, up to 64 KiB in all.
---@param name string
---@param ... any
function Game:emit(name, ...) end

---Calls `rules[handler](game, ...)` later. The timer survives reloads.
---@param seconds number
---@param handler string
---@param ... any
---@return integer timer
function Game:after(seconds, handler, ...) end

---Stops a timer, if it has not run yet.
---@param timer integer
function Game:cancel(timer) end

---Starts the match again after this tick, with the same players. Fields return to their defaults,
---entities and timers go, and `start` and `join` run.
---@param scene? string The level, by default the present one.
function Game:restart(scene) end

---Changes the level at once. Fields, timers and spawned entities stay.
---@param scene string
function Game:load(scene) end

---Data that outlasts a match. A call never waits: in a later tick `rules[handler]` gets `game`, the
---player if it was `player.saved`, the value, and then the call's `...`.
---@class Saved
local Saved = {}

---Reads a value, which is nil if none was saved.
---@param key string
---@param handler string
---@param ... any
function Saved:get(key, handler, ...) end

---Writes a boolean, number, string or vector, or a table of these that is a list or has strings as
---keys. Nil deletes it. The handler runs once the write is safe.
---@param key string
---@param value any
---@param handler? string
---@param ... any
function Saved:set(key, value, handler, ...) end

---Adds to a number, which starts at 0.
---@param key string
---@param amount number
---@param handler? string
---@param ... any
function Saved:add(key, amount, handler, ...) end

---Keeps the greater of this number and the one that is saved.
---@param key string
---@param number number
---@param handler? string
---@param ... any
function Saved:max(key, number, handler, ...) end

---Keeps the lesser of this number and the one that is saved.
---@param key string
---@param number number
---@param handler? string
---@param ... any
function Saved:min(key, number, handler, ...) end

---Saves what `rules[name](old, ...)` returns, unless that is nil. If another room writes in
---between, the function runs again, so nothing is lost.
---@param key string
---@param name string
---@param ... any
function Saved:update(key, name, ...) end

---@class GameSaved : Saved
local GameSaved = {}

---Ranks the players who have a number under `key`, highest first. The handler gets a `Rank[]`.
---@param key string
---@param count integer Up to 100.
---@param handler string
---@param ... any
function GameSaved:top(key, count, handler, ...) end

---As `top`, lowest first.
---@param key string
---@param count integer
---@param handler string
---@param ... any
function GameSaved:bottom(key, count, handler, ...) end

---@class Rank
---@field name string
---@field value number

---The match as a view or bot has it. It can be read, never written.
---@class SeatGame : Match
---@field me Player Nil for a spectator, which only a game that sets `max_spectators` has.
---@field memory any The fields that this script declares in `state`. Each seat has its own, kept across reloads.
local SeatGame = {}

---Asks the host to run an RPC.
---@param name string
---@param ... any
function SeatGame:call(name, ...) end

---Sends one of the phrases or icons of `rules.chat`, or free text if that is allowed.
---@param text string
function SeatGame:say(text) end

---Leaves the match.
function SeatGame:leave() end

---A player also has the fields declared in `rules.player`.
---@class Player
---@field id integer Never used twice in a match.
---@field name string
---@field seat integer From 1. A seat that is given up is used again.
---@field input any The fields declared in `rules.input`. A view or bot sees only its own player's.
---@field is_host boolean
---@field is_bot boolean
---@field connected boolean
---@field saved Saved What rules keep of this player from match to match. A bot keeps nothing.
---@field [string] any
local Player = {}

---As `game:emit`, to this player alone.
---@param name string
---@param ... any
function Player:emit(name, ...) end

---Rules and behaviours may write the fields from `position` to `animation`.
---@class Entity
---@field position Vector In the world, also for a child.
---@field rotation Vector Pitch about x, yaw about y and roll about z. Roll is applied first and yaw last.
---@field forward Vector Its own +Z. Writing it turns the entity that way.
---@field velocity Vector
---@field angular_velocity Vector
---@field name string
---@field tag string
---@field owner Player? A guest predicts what its player owns.
---@field parent Entity? It is destroyed with its parent, and moves with it unless it is a dynamic body or a character.
---@field color Color? Reads as `"#rrggbb"`, or as `"#rrggbbaa"` if it is not opaque.
---@field scale Vector Changes how it looks, not its collider.
---@field visible boolean
---@field label string? Text that floats over it.
---@field model string? A `.glb`, `.gltf` or `.rgs` file that is drawn in place of its own look.
---@field animation string? The clip that its model plays.
---@field id integer Never used twice in a match.
---@field children Entity[]
---@field mass number
---@field grounded boolean Whether a character stood on something after its last `move`.
---@field alive boolean False once it is destroyed.
---@field props any What its behaviour declares in `props`.
---@field state any What its behaviour declares in `state`.
local Entity = {}

---Gives a dynamic body an impulse: its velocity changes by `impulse / mass`.
---@param impulse Vector
---@param at? Vector A point in the world, by default its centre of mass.
function Entity:push(impulse, at) end

---Gives a dynamic body a turning impulse about this axis.
---@param impulse Vector
function Entity:twist(impulse) end

---Puts it somewhere at once, so that it is not seen to slide there. Its velocity stays.
---@param position Vector
---@param rotation? Vector
function Entity:teleport(position, rotation) end

---Moves a character, sliding along walls, up slopes to 45 degrees and over steps to 0.35 m. It
---rides on what it stands on and pushes dynamic bodies. Gravity is for you to add.
---@param delta Vector
---@return Vector moved
function Entity:move(delta) end

---Destroys it and its children. They leave lists and fields at the end of the tick.
function Entity:destroy() end

---With neither `prefab` nor `shape`, the entity has no body and no look.
---@class Spawn
---@field prefab? string A scene file. The other options apply to its root.
---@field shape? ShapeName
---@field size? Vector The full extent of the shape, 1 by default.
---@field body? "dynamic"|"static"|"kinematic"|"character"|"none" By default dynamic, or what the prefab has.
---@field position? Vector
---@field rotation? Vector
---@field velocity? Vector
---@field angular_velocity? Vector
---@field mass? number 1 by default.
---@field friction? number 0.5 by default.
---@field restitution? number 0 by default.
---@field damping? number
---@field angular_damping? number
---@field gravity? number How strongly gravity pulls it, 1 by default.
---@field lock_position? boolean|string `true`, or axes such as `"y"` or `"xz"`.
---@field lock_rotation? boolean|string
---@field sensor? boolean Bodies pass through it, and `trigger` is called.
---@field fast? boolean Keeps it from passing through moving bodies. No body passes through static ones.
---@field layers? integer[] The layers that it is in, from 1 to 32. By default layer 1.
---@field hits? integer[] The layers that it collides with, by default all.
---@field name? string
---@field tag? string
---@field owner? Player
---@field parent? Entity
---@field color? Color
---@field scale? Vector
---@field visible? boolean
---@field label? string
---@field model? string
---@field animation? string
---@field behaviour? string A script, such as `"scripts/door.lua"` or `"door"`.
---@field props? table Values for the behaviour's `props`.
---@field state? table First values for the behaviour's `state`.

return kumpu
