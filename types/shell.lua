---@meta

---A screen of the shell: what `scripts/shell/NAME.lua` returns. It is called when `shell` has changed
---or a widget has been worked. A game on this device replaces a screen by having a file of the same
---name: `menu`, `settings`, `join`, `find`, `rooms`, `room_code`, `connecting`, `download`, `lobby`,
---`playing`, `replay`, `trouble`, `banner` or `overlay`.
---It may replace `parts`, which holds the colours and the buttons, and the pictures in
---`assets/shell/` too. A downloaded game replaces nothing.
---@alias ShellScreen fun(shell: Shell): Child

---@class Shell
---@field game string The name of the game that `host` would start.
---@field name string This player's name.
---@field step "idle"|"connecting"|"knocking"|"offer"|"downloading"|"lobby"|"playing"
---@field lobby ShellLobby? In the lobby and while playing.
---@field download ShellDownload? In the steps `"offer"` and `"downloading"`.
---@field code_length integer How many icons a code has on this network.
---@field room_code_length integer
---@field online_code_length integer
---@field server string The address in the settings, or `""`.
---@field relay string The address in the settings, or `""`.
---@field rooms ShellRoom[]? The server's rooms, while `browse` is on and once it has answered.
---@field rooms_trouble ShellTrouble? Why they could not be listed.
---@field found ShellFound[] The games on the network, while `find` is on.
---@field trouble ShellTrouble? Why hosting, joining or a match ended, until `dismiss`.
---@field problem ShellProblem? A save that was refused.
---@field can_restart boolean Whether `restart` is offered with `problem`.
---@field error ShellProblem? The newest script error, until `close_error` or a new version.
---@field reconnecting boolean The host has been silent for a while.
---@field can_carry_on boolean The host is gone, and `carry_on` is offered.
---@field host_changes integer How many times the match has had a new host.
---@field said ShellSaid[] The last 50 lines of chat, oldest first.
---@field muted table<integer, true> The players whom this screen has muted.
---@field chat_length integer The most characters in a typed line.
---@field chat_button boolean False if the game's view has buttons of its own for chat.
---@field replay { position: number, length: number, paused: boolean }? While a recording plays. In seconds.
---@field rewindable number How many seconds `rewind` can go back. 0 except on a host.
---@field overlay ShellOverlay? While the F1 overlay is open.
---@field screen { width: number, height: number, portrait: boolean } In UI units.
---@field memory table Plain data that is kept across reloads. `page` names the screen outside a match, and is nil for the menu.
local Shell = {}

---Opens a lobby for the game on this device.
function Shell:host() end

---Joins the match that has this code: on this network, on the server, or through the relay.
---@param icons string[] Such as `{ "sun", "cat", "key", "boat" }`.
function Shell:join(icons) end

---Starts or stops filling `found`.
---@param on boolean
function Shell:find(on) end

---@param address string From `found`.
function Shell:join_found(address) end

---Starts or stops filling `rooms`.
---@param on boolean
function Shell:browse(on) end

---Joins any room of the server that has a free seat.
function Shell:quick_join() end

---Opens a room on the server, and joins it.
function Shell:new_room() end

---Sets `server`, and remembers it.
---@param address string
function Shell:set_server(address) end

---Sets `relay`, and remembers it.
---@param address string
function Shell:set_relay(address) end

---Opens the match to guests from other networks, or closes it to more. For the host.
---@param on boolean
function Shell:go_online(on) end

---Answers an online guest. For the host.
---@param knock integer A knock's `id`.
---@param yes boolean
function Shell:let_in(knock, yes) end

---Hosts the match on this device, while `can_carry_on`.
function Shell:carry_on() end

---@param text string A phrase, the name of an icon, or typed text where the game allows it.
function Shell:say(text) end

---Hides a player's chat on this screen. On the host's, it does so for everyone.
---@param player integer A seat's `player`.
---@param on boolean
function Shell:mute(player, on) end

---Sets this player's name, and remembers it.
---@param name string
function Shell:rename(name) end

---Agrees to fetch the host's game.
function Shell:agree() end

---Starts the match. For the host.
function Shell:start() end

---For the host.
function Shell:add_bot() end

---For the host.
---@param player integer A seat's `player`.
function Shell:remove(player) end

---Keeps new players out, or lets them in again. For the host.
---@param on boolean
function Shell:lock(on) end

---Backs out of any step, to `"idle"`.
function Shell:leave() end

---Restarts the match under the version that was refused.
function Shell:restart() end

---Stops a replay, or lets it go on.
---@param on boolean
function Shell:pause(on) end

---Moves a replay to a time from its start.
---@param seconds number
function Shell:seek(seconds) end

---Takes the live match back, for everyone. For the host.
---@param seconds number
function Shell:rewind(seconds) end

---Clears `trouble`.
function Shell:dismiss() end

---Clears `error`.
function Shell:close_error() end

---Ends the program.
function Shell:quit() end

---Makes this device's network worse, to try a game on.
---@param lag_ms number The added round trip.
---@param loss_percent number Each way.
function Shell:link(lag_ms, loss_percent) end

---Seconds since some start. A screen that asks is drawn again soon, so that it can move.
---@return number
function Shell:clock() end

---Draws the outlines of colliders in this frame.
function Shell:draw_outlines() end

---Up to 50 children of a branch of the match's state, as this player may see it.
---@param path string `""` for the root, or a branch's `path`.
---@param skip? integer How many to leave out first.
---@return ShellBranch[]
function Shell:inspect(path, skip) end

---@class ShellLobby
---@field game string
---@field code string[] Icon names. Empty where the code is not known.
---@field seats ShellSeat[]
---@field min_players integer
---@field max_players integer
---@field locked boolean
---@field hosting boolean Whether this device is the host.
---@field on_server boolean Whether it is a server's room, which no player hosts.
---@field online "off"|"asking"|"on"|"failed"
---@field online_code string[] Icon names, while `online` is `"on"`.
---@field knocks ShellKnock[] Online guests who wait for `let_in`.
---@field chat ShellChat? Nil where the game has no chat.

---@class ShellKnock
---@field id integer
---@field name string

---@class ShellChat
---@field phrases string[]
---@field icons string[]
---@field free_text boolean

---@class ShellSaid
---@field player integer
---@field name string
---@field text string A phrase, typed text, or the name of an icon.
---@field is_icon boolean
---@field fresh boolean For its first six seconds, unless the game's view shows it itself.

---@class ShellRoom
---@field code string[] Icon names, for `join`.
---@field game string
---@field players integer
---@field max_players integer
---@field started boolean

---@class ShellSeat
---@field player integer
---@field seat integer
---@field name string
---@field is_me boolean
---@field is_host boolean
---@field is_bot boolean
---@field connected boolean
---@field spectator boolean
---@field muted boolean The host passes on nothing that this player says.

---@class ShellDownload
---@field game string
---@field done number Bytes.
---@field total number Bytes.

---@class ShellFound
---@field address string
---@field game string
---@field host string The host's name. It may be empty.
---@field players integer
---@field max_players integer

---@class ShellTrouble
---@field kind "wrong_icon"|"no_answer"|"full"|"locked"|"incompatible"|"removed"|"banned"|"not_let_in"|"no_such_room"|"closing"|"host_left"|"host_left_secrets"|"lost"|"no_server"|"no_relay"|"server_silent"|"relay_silent"|"other"
---@field text string? A sentence, for `"other"`.

---@class ShellProblem
---@field file string
---@field line integer?
---@field message string

---@class ShellOverlay
---@field log { text: string, error: boolean, count: integer }[] The last 100 prints and errors, oldest first.
---@field scripts { name: string, ms: number }[] The mean time that each takes in a tick.
---@field rtt_ms number[] The round trip, ten times a second.
---@field sent_kb number[] Kilobytes a second.
---@field received_kb number[] Kilobytes a second.
---@field lag_ms number
---@field loss_percent number

---@class ShellBranch
---@field key string
---@field path string
---@field text string Its value, or a summary of it.
---@field size integer How many children it has.
