# The globals that selene allows: Luau's, and what Kumpu adds. luau.lua has their types.
base: luau
globals:
  assert:
    args: [{ type: any }, { type: string, required: false }]
  vec:
    args: [{ type: number }, { type: number }, { type: number }]
    must_use: true
  vector:
    any: true
  math.lerp:
    args: [{ type: number }, { type: number }, { type: number }]
    must_use: true
