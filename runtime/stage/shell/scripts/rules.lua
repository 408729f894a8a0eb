-- The shell has no match. It is laid out as a game so that it loads and reloads like one.
return {}
