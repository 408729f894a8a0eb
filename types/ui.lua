---@meta kumpu.ui

---Widgets for `view.ui`, which builds the whole tree anew in each frame.
---
---Sizes are in UI units: the shorter side of the screen is always 600, on a phone and at 4K.
---A screen holds at most 5,000 widgets, 32 deep, with 200,000 bytes of text. Kumpu's menu and
---chat buttons take the top left 150 by 80 units, and lie over all that a game draws.
---@class kumpu.ui
local ui = {}

---What a `ui` function returns. Children may be added to it with `table.insert`.
---@class Widget
---@field [integer] Child

---A widget, a text, a number, or a list of these. `false` and `nil` are left out.
---@alias Child Widget|string|number|false|nil|table

---UI units, `"fit"` (as large as the content) or `"fill"` (all the room, shared with siblings).
---@alias Length number|"fit"|"fill"

---@alias Anchor "top-left"|"top"|"top-right"|"left"|"center"|"right"|"bottom-left"|"bottom"|"bottom-right"

---@alias Align "start"|"center"|"end"

---Default looks. Set it for a game as `view.theme`, or for a part as any widget's `theme`.
---@class Theme
---@field color? Color Of text. White.
---@field size? number Of text. 28.
---@field font? string A `.ttf` or `.otf` file in `assets/`.
---@field shadow? boolean Whether text has a shadow. True.
---@field accent? Color Of buttons, bars, sliders and toggles. Orange.
---@field on_accent? Color Of text on buttons. Dark brown.
---@field track? Color Behind bars, sliders, toggles, entries and sticks. See-through dark blue.
---@field radius? number Of corners. 20.
---@field gap? number Between children. 12.

---What every widget takes.
---@class Props
---@field id? string|number Keeps focus, scrolling and a press with this widget when its siblings change. Tests find it by this too.
---@field width? Length
---@field height? Length
---@field anchor? Anchor Its place in a stack or on the screen. `"center"`.
---@field at? Vector Centres it on this point of the world, in place of `anchor`. For a child of the screen.
---@field x? number Moves it right after layout.
---@field y? number Moves it down after layout.
---@field margin? number Room around it. 0, or 16 for a child of the screen that has an `anchor`.
---@field padding? number Room inside it.
---@field background? Color
---@field radius? number Of its corners.
---@field border? number The width of its outline.
---@field border_color? Color
---@field opacity? number From 0 to 1, for its children too.
---@field enabled? boolean When false, it and its children are grey and take no input.
---@field modal? boolean While it shows, keys and pads move the focus between widgets, and `controls` is still. Without it, `pad_select` or F6 steps into the widgets.
---@field theme? Theme For it and its children.

---@class GroupProps : Props
---@field [integer] Child
---@field gap? number Between children.
---@field align? Align Where children stand across a row or column. `"center"`.

---@class GridProps : GroupProps
---@field columns integer

---@class FontProps : Props
---@field size? number The height of the letters.
---@field color? Color Of the letters.
---@field font? string A `.ttf` or `.otf` file.
---@field shadow? boolean

---@class TextProps : FontProps
---@field [1] string|number Always plain text, never markup.
---@field wrap? boolean When false it keeps to one line, which ends in "…" if it does not fit.
---@field align? Align

---@class ImageProps : Props
---@field [1] string An `.svg`, `.png` or `.jpg` file, such as `"assets/star.svg"`.
---@field size? number Its width and height. 64.
---@field color? Color Multiplies its colours.
---@field angle? number Radians, clockwise.

---@class ButtonProps : FontProps, GroupProps
---@field press? fun() Called when it is tapped.
---@field input? string An input of `rules.input` to feed: a pulse once as it goes down, any other while it is held.
---@field value? any What `input` gets. `true`.
---@field key? Key|Key[] Keys and pad buttons that work it too.

---@class BarProps : Props
---@field [integer] Child Drawn on top of it.
---@field value number From 0 to `max`.
---@field max? number 1.
---@field color? Color

---@class SliderProps : Props
---@field value number
---@field min? number 0.
---@field max? number 1.
---@field step? number Rounds what `change` gets.
---@field color? Color
---@field change? fun(value: number)

---@class ToggleProps : Props
---@field value boolean
---@field color? Color
---@field change? fun(value: boolean)

---@class EntryProps : FontProps
---@field value string
---@field hint? string Shown while it is empty.
---@field max? integer The most characters. 100.
---@field align? Align
---@field change? fun(value: string)
---@field press? fun() Called on Enter.

---@class StickProps : Props
---@field size? number Its width and height. 180.
---@field color? Color
---@field input? string A vector of `rules.input` to feed, on the ground in world axes. With none it moves `controls.move`.

---@class GraphProps : Props
---@field values number[] At most 1,000, from 0 to `max`.
---@field max? number 1.
---@field color? Color

---Text. A bare string among a widget's children is short for this.
---@param props TextProps|string|number
---@return Widget
function ui.text(props) end

---A picture, which keeps its proportions.
---@param props ImageProps|string
---@return Widget
function ui.image(props) end

---A button, with its children in a row. `background` is its colour.
---@param props ButtonProps
---@return Widget
function ui.button(props) end

---A bar that fills from the left.
---@param props BarProps
---@return Widget
function ui.bar(props) end

---A slider. It shows `value`, so keep what `change` gets in `game.memory`.
---@param props SliderProps
---@return Widget
function ui.slider(props) end

---An on and off switch.
---@param props ToggleProps
---@return Widget
function ui.toggle(props) end

---A line of text that the player can edit.
---@param props EntryProps
---@return Widget
function ui.entry(props) end

---An on-screen stick, for a finger.
---@param props StickProps
---@return Widget
function ui.stick(props) end

---A line through some numbers.
---@param props GraphProps
---@return Widget
function ui.graph(props) end

---Children from left to right.
---@param props GroupProps
---@return Widget
function ui.row(props) end

---Children from top to bottom.
---@param props GroupProps
---@return Widget
function ui.column(props) end

---A column that scrolls when its children do not fit.
---@param props GroupProps
---@return Widget
function ui.list(props) end

---Children in rows of `columns` each.
---@param props GridProps
---@return Widget
function ui.grid(props) end

---Children on top of each other, each placed by its `anchor`. The screen itself is a stack.
---@param props GroupProps
---@return Widget
function ui.stack(props) end

return ui
