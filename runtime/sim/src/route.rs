//! Routes for walking over the static bodies.
//!
//! There is nothing to bake. A search feels its way over a grid with rays and sweeps, as far as it
//! needs to, and what it learns is kept. That makes the next search faster but never changes its
//! answer, so a host and a guest with different pasts get the same route.

mod ground;

use glamx::{Pose3, Vec3};
use pathfinding::directed::astar::astar;
use rapier3d::prelude::SharedShape;
use rustc_hash::FxHashMap;

use ground::{Foothold, Ground, run};

/// A search gives up after this many cells: about 4,000 m² of floor for a walker of a person's size.
const MAX_SEARCHED: usize = 16_384;
const MAX_KEPT: usize = 8 * MAX_SEARCHED;
/// The longest straight stretch, in strides.
const MAX_STRIDES: f32 = 2_048.0;
/// Floors in one column of the grid that are this far apart are different cells.
const STOREY: f32 = 0.25;
/// Keeps the grid off round numbers, where levels have their floors, seams and edges.
const GRID_OFFSET: f32 = 0.437;
/// A walker with any momentum falls off an edge that it skirts, so those cost more.
const EDGE_COST: f32 = 2.0;
/// Overrating the way that is left finds a nearly shortest route in far fewer cells.
const HASTE: f32 = 1.2;

/// In metres. Whatever its height, it needs `step + 2 * radius` of headroom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    pub radius: f32,
    pub height: f32,
    /// The highest ledge that it can climb.
    pub step: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    x: i32,
    z: i32,
    storey: i32,
}

/// Where a walker stands in a cell.
#[derive(Clone, Copy)]
struct Spot {
    foothold: Foothold,
    is_by_edge: bool,
}

/// The cells that can be walked to from somewhere, each with its cost in millimetres.
type Ways = Vec<(Cell, u64)>;

pub struct Map {
    ground: Ground,
    spots: FxHashMap<Cell, Option<Spot>>,
    ways: FxHashMap<Cell, Ways>,
}

impl Map {
    pub fn new(statics: &[(Pose3, SharedShape)], walker: Walker) -> Self {
        let ground = Ground::new(statics, walker);
        Self { ground, spots: FxHashMap::default(), ways: FxHashMap::default() }
    }

    /// The points on the ground to head for in turn, ending under `to`. Both ends may be in the air.
    pub fn route(&mut self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let (start, goal) = (self.ground.under(from)?, self.ground.under(to)?);
        // The goal may be too near a wall to stand on.
        let stand = self.ground.away_from_walls(goal);
        let mut points = vec![start];
        if !self.is_straight(start, stand) {
            points.extend(self.search(start, stand)?);
        }
        points.push(stand);
        let mut route = self.straighten(&points);
        *route.last_mut()? = goal.at;
        Some(route)
    }

    fn search(&mut self, start: Foothold, goal: Foothold) -> Option<Vec<Foothold>> {
        if self.spots.len() > MAX_KEPT {
            self.spots.clear();
            self.ways.clear();
        }
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Node {
            Start,
            At(Cell),
            Goal,
        }
        let size = self.ground.stride;
        let mut searched = 0;
        let next = |node: &Node| {
            searched += 1;
            let (here, ways) = match *node {
                Node::At(cell) if searched <= MAX_SEARCHED => {
                    (self.foothold(cell), self.ways(cell))
                }
                Node::Start => (start, self.find_ways(start)),
                _ => return Vec::new(),
            };
            let is_last = run(here.at, goal.at) <= 2.0 * size && self.ground.reaches(here, goal);
            let last = is_last.then(|| (Node::Goal, millimetres(here.at.distance(goal.at))));
            ways.into_iter().map(|(cell, cost)| (Node::At(cell), cost)).chain(last).collect()
        };
        let left = |node: &Node| match node {
            Node::At(cell) => millimetres(cell.centre(size).distance(goal.at) * HASTE),
            _ => 0,
        };
        let (nodes, _) = astar(&Node::Start, next, left, |node| *node == Node::Goal)?;
        let cells =
            nodes.iter().filter_map(|node| if let Node::At(c) = node { Some(*c) } else { None });
        Some(cells.map(|cell| self.foothold(cell)).collect())
    }

    /// For a cell that a way leads to.
    fn foothold(&mut self, cell: Cell) -> Foothold {
        self.spot(cell).expect("ways lead only to cells with a spot").foothold
    }

    fn spot(&mut self, cell: Cell) -> Option<Spot> {
        let ground = &self.ground;
        *self.spots.entry(cell).or_insert_with(|| {
            let top = cell.centre(ground.stride) + Vec3::Y * STOREY * 0.6;
            // Moving off the centre lets a coarse grid find a narrow door.
            let foothold = ground.away_from_walls(ground.probe(top, STOREY * 1.2)?);
            Some(Spot { foothold, is_by_edge: ground.is_by_edge(foothold) })
        })
    }

    fn ways(&mut self, cell: Cell) -> Ways {
        if !self.ways.contains_key(&cell) {
            let here = self.foothold(cell);
            let ways = self.find_ways(here);
            self.ways.insert(cell, ways);
        }
        self.ways[&cell].clone()
    }

    fn find_ways(&mut self, here: Foothold) -> Ways {
        let size = self.ground.stride;
        let own = Cell::of(here.at, size);
        let around = (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x, z)));
        let ways = around.filter_map(|(x, z)| {
            let column = Cell { x: own.x.checked_add(x)?, z: own.z.checked_add(z)?, ..own };
            let floor = self.ground.beside(here, column.centre(size))?;
            let cell = Cell { storey: Cell::of(floor.at, size).storey, ..column };
            let Spot { foothold, is_by_edge } = self.spot(cell)?;
            let cost = here.at.distance(foothold.at) * if is_by_edge { EDGE_COST } else { 1.0 };
            self.ground.reaches(here, foothold).then(|| (cell, millimetres(cost)))
        });
        ways.collect()
    }

    /// Whether the straight line can be walked without coming near an edge.
    fn is_straight(&self, from: Foothold, to: Foothold) -> bool {
        let strides = (run(from.at, to.at) / self.ground.stride).ceil();
        if strides > MAX_STRIDES {
            return false;
        }
        let before_last = (1..strides as u32).try_fold(from, |here, stride| {
            let next = self.ground.walk(here, from.at.lerp(to.at, stride as f32 / strides))?;
            (!self.ground.is_by_edge(next)).then_some(next)
        });
        before_last.is_some_and(|here| self.ground.reaches(here, to))
    }

    /// Leaves out the first point, and those that a straight line can skip.
    fn straighten(&self, mut points: &[Foothold]) -> Vec<Vec3> {
        let mut route = Vec::new();
        while points.len() > 1 {
            // Doubling and then halving the leap keeps a long route from costing its length squared.
            let is_clear =
                |to: usize| points.get(to).is_some_and(|&p| self.is_straight(points[0], p));
            let (mut reached, mut leap) = (1, 1);
            while is_clear(reached + leap) {
                (reached, leap) = (reached + leap, leap * 2);
            }
            while leap > 1 {
                leap /= 2;
                reached += if is_clear(reached + leap) { leap } else { 0 };
            }
            route.push(points[reached].at);
            points = &points[reached..];
        }
        route
    }
}

impl Cell {
    fn of(point: Vec3, size: f32) -> Self {
        let index = (point / Vec3::new(size, STOREY, size) - GRID_OFFSET).round();
        Self { x: index.x as i32, z: index.z as i32, storey: index.y as i32 }
    }

    fn centre(self, size: f32) -> Vec3 {
        let index = Vec3::new(self.x as f32, self.storey as f32, self.z as f32);
        (index + GRID_OFFSET) * Vec3::new(size, STOREY, size)
    }
}

fn millimetres(metres: f32) -> u64 {
    (metres * 1000.0) as u64
}
