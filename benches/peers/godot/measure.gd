# Measures one small rule in GDScript, called on each of many objects in every tick.
extends SceneTree

const OBJECTS = 10000
const TICKS = 300
const DT = 1.0 / 60.0


class Thing:
	var position: Vector3
	var velocity: Vector3
	var age: float

	func tick(dt):
		age += dt
		if position.y < 0:
			velocity = Vector3(velocity.x, 5, velocity.z)


func _init():
	var things = []
	for index in OBJECTS:
		var thing = Thing.new()
		thing.position = Vector3(index, -1 if index % 2 == 0 else 1, 0)
		things.append(thing)

	var times = []
	for _tick in TICKS:
		var start = OS.get_ticks_usec()
		for thing in things:
			thing.tick(DT)
		times.append(OS.get_ticks_usec() - start)
	times.sort()

	var bounced = 0
	for thing in things:
		if thing.velocity.y == 5 and is_equal_approx(thing.age, TICKS * DT):
			bounced += 1
	if bounced == OBJECTS / 2:
		print(JSON.print({"ns_per_entity": times[TICKS / 2] * 1000.0 / OBJECTS}))
	else:
		printerr("the rule did not reach half of the objects, so the time is void")
	quit()
