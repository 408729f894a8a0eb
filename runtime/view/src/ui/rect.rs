use kumpu_frame::Vec2;

/// A rectangle from its top left corner to its bottom right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub fn new(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size }
    }

    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self::new(center - size / 2.0, size)
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn center(self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    pub fn is_empty(self) -> bool {
        !self.max.cmpgt(self.min).all()
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// Smaller by `amount` on every side, and never inside out. A negative amount grows it.
    pub fn inset(self, amount: f32) -> Self {
        Self::around(self.center(), (self.size() - 2.0 * amount).max(Vec2::ZERO))
    }

    pub fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }
}

/// The nearest whole number. `f32::round` is a call on x86-64, and painting rounds for every letter.
#[inline]
pub fn nearest(pixels: f32) -> i32 {
    // A cast rounds toward zero, so this first moves all that is near the screen above it.
    const FAR: i32 = 1 << 24;
    ((f64::from(pixels) + f64::from(FAR) + 0.5) as i32).saturating_sub(FAR)
}
