---@meta

---What `scripts/view.lua` returns. It runs on each screen, and reads the match but never writes it.
---In each frame the order is: presses of widgets, `input`, `on`, `update`, `ui`, `chat`.
---@class View
---@field state? table Declares `game.memory`, which is kept across reloads. A rewind, or a seek back in a replay, clears it.
---@field theme? Theme
---@field input? fun(game: ViewGame, controls: Controls): table? Returns values for `rules.input`.
---@field on? table<string, fun(game: ViewGame, ...)> A handler for each event that the rules emit.
---@field update? fun(game: ViewGame, dt: number) Moves the camera and visuals, and draws.
---@field ui? fun(game: ViewGame): Child Returns a widget or a list of them.
---@field chat? fun(game: ViewGame, line: ChatLine): boolean? Gets each line of chat, less those of muted players. Return true to show it yourself, in place of Kumpu's bubble.

---@class ChatLine
---@field player Player? Nil for a spectator, or a player who has left.
---@field name string
---@field text string A phrase, typed text, or the name of an icon.
---@field is_icon boolean

---@class ViewGame : SeatGame
---@field camera Camera
---@field screen Screen
---@field controls Controls The same that `view.input` gets.
local ViewGame = {}

---How an entity looks on this screen. What is written there stays until the entity is gone.
---@param entity Entity
---@return Visual
function ViewGame:visual(entity) end

---Shows a thing on this screen alone, for this frame. Call it from `view.update` for as long as
---the thing should be there. At most 10,000 in a frame.
---@param thing Thing
function ViewGame:draw(thing) end

---Shows a thing, or a `.rgs`, `.glb` or `.gltf` file, on this screen for a while. Past 1,000 at a
---time the oldest ends early, and more than that in one frame is an error.
---@param thing Thing|string
---@param at? Vector In place of the thing's `position`.
---@param seconds? number 2, or as long as a burst of particles lives. At most 60. Particles that have appeared by then live on.
function ViewGame:effect(thing, at, seconds) end

---Plays a `.wav` or `.ogg` file once. The first 16 of a frame are heard, and over 1,000 is an error.
---@param path string
---@param options? SoundOptions
function ViewGame:sound(path, options) end

---Loops a `.wav` or `.ogg` file until another is named. Naming the same one again only sets the
---volume, and `nil` stops it.
---@param path string?
---@param volume? number From 0 to 1. 1.
function ViewGame:music(path, volume) end

---The nearest collider under a point of the screen.
---@param point Vector Such as `controls.tap`.
---@return Hit?
function ViewGame:pick(point) end

---@class SoundOptions
---@field at? Vector Where it is in the world. With none it is as loud everywhere.
---@field volume? number From 0 to 1. 1.
---@field pitch? number 1 is as recorded and 2 is an octave up.

---Points of the screen are vectors in UI units from the top left, with `z` zero.
---@class Screen
---@field width number The shorter of `width` and `height` is always 600.
---@field height number
---@field portrait boolean Whether it is higher than it is wide.
---@field device "mouse"|"touch"|"pad" What the player used last. Keys count as `"mouse"`.
---@field capture_mouse boolean Writable. Hides the mouse and gives its motion to `controls.look`.
---@field chat_button boolean Writable. Set it to false in a view that has its own buttons for `game:say`. Kumpu's menu still has chat and mute.
---@field sky Color? Writable. The colour behind everything, in place of the scene's.

---It stays where it is put, across reloads too. Until a view moves it, it follows the first entity
---that the player owns, or shows the whole level.
---@class Camera
---@field position Vector Writable.
---@field yaw number Writable. Radians to the left from +Z.
---@field pitch number Writable. Radians down from level.
---@field fov number Writable. The angle seen across the shorter side of the screen. 0.9.
---@field forward Vector Where it looks.
local Camera = {}

---Looks straight down, with +Z up the screen and +X to the left.
---@param point Vector
---@param height number Metres above the point. About as many are seen across the shorter side.
function Camera:look_down_at(point, height) end

---Looks at a point from behind, along `yaw` and `pitch`. It comes closer where a static body would
---hide the point.
---@param point Vector
---@param distance number
function Camera:follow(point, distance) end

---Looks out from a point, along `yaw` and `pitch`.
---@param eye Vector
function Camera:first_person(eye) end

---Stands at one point and looks at another.
---@param point Vector
---@param from Vector
function Camera:look_at(point, from) end

---Adds to `yaw` and `pitch`, and stops short of straight up and down.
---@param by Vector Such as `controls.look`: `x` to the right and `y` up, in radians.
function Camera:turn(by) end

---Shakes the picture for a moment.
---@param metres number
function Camera:shake(metres) end

---Where a point of the world is on the screen, or nil if it is behind the camera.
---@param point Vector
---@return Vector?
function Camera:to_screen(point) end

---Where a point of the screen is on level ground, or nil if it is above the horizon.
---@param point Vector
---@param y? number The height of the ground. 0.
---@return Vector?
function Camera:to_ground(point, y) end

---The direction from `position` through a point of the screen.
---@param point Vector
---@return Vector
function Camera:ray(point) end

---A key by its place on a US keyboard (`"a"`, `"1"`, `"space"`, `"left"`, `"shift"`, `"enter"`), a
---mouse button (`"mouse_left"`, `"mouse_right"`, `"mouse_middle"`) or a pad button (`"pad_a"`,
---`"pad_b"`, `"pad_x"`, `"pad_y"`, `"pad_l1"`, `"pad_r2"`, `"pad_up"`). Escape, F1, F2 and `"pad_start"` are Kumpu's.
---@alias Key string

---What the player does in this frame, less what widgets took.
---@class Controls
---@field move Vector WASD, the arrows, a pad's left stick and cross, and `ui.stick`: on the ground in world axes, as the camera sees it. At most 1 long.
---@field look Vector Radians to turn in this frame, `x` right and `y` up: the captured mouse, a pad's right stick, or a drag.
---@field swipe Vector? A drag that just ended: on the ground in world axes, 1 long for a third of the shorter side or more. Each comes in a frame of its own.
---@field drag Vector? What `swipe` would be if the finger let go now.
---@field tap Vector? The point of the screen that was just tapped or clicked.
---@field pointer Vector The point of the screen where the mouse or the last finger is.
---@field touches Touch[] The fingers that are down. The mouse with its left button is one.
---@field wheel number Notches of the mouse wheel, away from the player.
local Controls = {}

---Whether any of these is down. A press shorter than a frame counts for that frame.
---@param ... Key
---@return boolean
function Controls:held(...) end

---Whether any of these went down in this frame.
---@param ... Key
---@return boolean
function Controls:pressed(...) end

---Whether any of these came up in this frame.
---@param ... Key
---@return boolean
function Controls:released(...) end

---@class Touch
---@field id integer The same while the finger is down.
---@field position Vector
---@field start Vector Where it went down.

---What a visual and a thing both have.
---@class Look
---@field color? Color
---@field rotation? Vector Pitch, yaw and roll.
---@field scale? number|Vector
---@field visible? boolean
---@field model? string A `.rgs`, `.glb` or `.gltf` file.
---@field animation? string A clip of the model. A change is blended.
---@field animation_speed? number 1.
---@field animation_loop? boolean True.
---@field label? string Text that floats above it. The nearest 200 are shown.

---Every field is writable, and replaces the entity's own until it is set to nil. The entity's
---children move and hide with it.
---@class Visual : Look
---@field offset? Vector Added to the entity's position.
local Visual = {}

---Turns `rotation` as a ball would roll over the ground since the last call. Call it in each frame.
---@param radius number
function Visual:roll(radius) end

---Something on this screen alone, with no physics: a `shape`, a `model`, a `light`, `particles`, or
---just a `label`.
---@class Thing : Look
---@field id? string|number Tells it from others that the same line draws, so that its particles and animation go on.
---@field position? Vector
---@field shape? "sphere"|"box"|"capsule"|"cylinder"|"cone"
---@field size? number|Vector The full extent of the shape. 1 by 1 by 1.
---@field light? number A point light, which fades to nothing at this distance.
---@field intensity? number Of the light. 1.
---@field particles? Particles
---@field velocity? Vector For an effect: metres a second.
---@field grow? number For an effect: how much is added to its scale in a second.

---Sprites that fly out of a point, shrink and fade. They take the thing's `color`.
---@class Particles
---@field burst? integer How many appear at the start. At most 1,000.
---@field rate? number How many more appear in a second. At most 1,000.
---@field life? number Seconds. 1.
---@field size? number Metres. 0.3.
---@field velocity? Vector What all start with.
---@field spread? number|Vector The random speed that is added, along each axis. 3.
---@field gravity? number Metres a second squared, downward. 0.
---@field image? string A plain disc when there is none.
