//! Stand-ins for functions of Luau's libraries: those that could run for hours where the watchdog
//! cannot reach them, and those whose results differ from one platform to the next.

use std::ffi::{CStr, c_int};

use mlua::{Lua, ffi};

use super::raw::{Raw, Slot};
use super::stack::{Stack, with_stack};
use crate::limits;

/// Luau sorts this many numbers, or strings this long, in a few hundredths of a second.
const QUICK_ITEMS: usize = 1 << 17;
const QUICK_TEXT: usize = 256;

type Maths = fn(f64, Option<f64>) -> Option<f64>;

/// The compiler must be told of each, or it calls Luau's own.
pub const MATHS: [(&CStr, Maths); 14] = [
    (c"sin", |x, _| Some(libm::sin(x))),
    (c"cos", |x, _| Some(libm::cos(x))),
    (c"tan", |x, _| Some(libm::tan(x))),
    (c"asin", |x, _| Some(libm::asin(x))),
    (c"acos", |x, _| Some(libm::acos(x))),
    (c"atan", |x, _| Some(libm::atan(x))),
    (c"atan2", |y, x| Some(libm::atan2(y, x?))),
    (c"sinh", |x, _| Some(libm::sinh(x))),
    (c"cosh", |x, _| Some(libm::cosh(x))),
    (c"tanh", |x, _| Some(libm::tanh(x))),
    (c"exp", |x, _| Some(libm::exp(x))),
    (c"pow", |x, y| Some(libm::pow(x, y?))),
    (c"log10", |x, _| Some(libm::log10(x))),
    (c"log", |x, base| {
        Some(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    }),
];

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    with_stack(lua, lua.globals(), |stack| {
        // Its upvalue is on top, over its library. It keeps the name, for errors.
        let put = |name: &'static CStr, function| {
            // SAFETY: the name lives for ever.
            unsafe { ffi::lua_pushcclosured(stack.raw(), function, name.as_ptr(), 1) };
            stack.set_field(-2, name);
            stack.pop(1);
        };
        let searches = [c"find", c"match", c"gmatch", c"gsub", c"split"];
        let searches = searches.map(|name| (c"string", name, search as ffi::lua_CFunction));
        for (library, name, function) in searches
            .into_iter()
            .chain([(c"table", c"sort", sort as _), (c"table", c"find", find as _)])
        {
            stack.get_field(1, library);
            stack.get_field(-1, name);
            put(name, function);
        }
        for (at, (name, _)) in MATHS.into_iter().enumerate() {
            stack.get_field(1, c"math");
            stack.push_pointer(std::ptr::without_provenance(at));
            put(name, maths);
        }
    })
}

// SAFETY, for all below: only `install` hands these to Luau, each with the upvalue that it expects.

/// Runs Luau's function in our frame, as if it had been called itself.
unsafe fn go_on(state: *mut ffi::lua_State) -> c_int {
    unsafe { ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).map_or(0, |own| own(state)) }
}

/// Lets the watchdog in, as a loop in Lua would.
unsafe fn visit(state: *mut ffi::lua_State) {
    unsafe { (*ffi::lua_callbacks(state)).interrupt.into_iter().for_each(|visit| visit(state, -1)) }
}

unsafe extern "C-unwind" fn maths(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    let number = |at| {
        stack.value(at).number().unwrap_or_else(|| unsafe { ffi::luaL_checknumber(state, at) })
    };
    let at = unsafe { ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(1)) }.addr();
    let result = MATHS[at].1(number(1), (!stack.value(2).is_nil()).then(|| number(2)));
    stack.push_number(result.unwrap_or_else(|| number(2)));
    1
}

/// Luau may compare all of a pattern at every place in a text before the watchdog can visit.
unsafe extern "C-unwind" fn search(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    if let (Slot::Text(text), Slot::Text(pattern)) = (stack.slot(1), stack.slot(2))
        && text.len().saturating_mul(pattern.len()) > limits::SEARCH
    {
        stack.raise(&format!(
            "a text of {} bytes times a pattern of {} is over the limit of {}",
            text.len(),
            pattern.len(),
            limits::SEARCH
        ));
    }
    unsafe { go_on(state) }
}

/// The watchdog visits a comparison that is written in Lua, and no other.
unsafe extern "C-unwind" fn sort(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    let is_quick = |item: &Raw| match item.slot() {
        Slot::Text(text) => text.len() <= QUICK_TEXT,
        slot => matches!(slot, Slot::Number(_)),
    };
    let needs_watching = match (stack.slot(1), stack.slot(2)) {
        (Slot::Table(list), Slot::Nil) => {
            !list.items().is_some_and(|all| all.len() <= QUICK_ITEMS && all.iter().all(is_quick))
        }
        _ => unsafe { ffi::lua_iscfunction(state, 2) != 0 },
    };
    if needs_watching {
        stack.set_top(2);
        stack.push_function(watched_less, 1);
    }
    unsafe { go_on(state) }
}

unsafe extern "C-unwind" fn watched_less(state: *mut ffi::lua_State) -> c_int {
    let (stack, given) = (unsafe { Stack::new(state) }, ffi::lua_upvalueindex(1));
    unsafe { visit(state) };
    stack.set_top(2);
    if unsafe { ffi::lua_isnil(state, given) != 0 } {
        stack.push_boolean(unsafe { ffi::lua_lessthan(state, 1, 2) != 0 });
    } else {
        [given, 1, 2].into_iter().for_each(|at| stack.push_copy(at));
        stack.call(2, 1);
    }
    1
}

/// An `__eq` may be a slow function of a library, which the watchdog does not visit.
unsafe extern "C-unwind" fn find(state: *mut ffi::lua_State) -> c_int {
    let stack = unsafe { Stack::new(state) };
    let first = unsafe { ffi::luaL_optinteger_(state, 3, 1) };
    let is_plain = !matches!(stack.slot(1), Slot::Table(_))
        || first < 1
        || unsafe { ffi::luaL_getmetafield_(state, 2, c"__eq".as_ptr()) == 0 };
    if is_plain {
        return unsafe { go_on(state) };
    }
    for at in first..c_int::MAX {
        stack.set_top(2);
        unsafe { visit(state) };
        if unsafe { ffi::lua_rawgeti_(state, 1, at) } == ffi::LUA_TNIL {
            break;
        } else if unsafe { ffi::lua_equal(state, 2, 3) != 0 } {
            stack.push_number(at);
            break;
        }
    }
    1
}
