//! The feature record and the enums in it.

use smart_default::SmartDefault;

use crate::support::abi_types::{Bool, byte_enum};

byte_enum! {
    /// What a feature does to the ground inside its outline.
    pub enum FeatureKind {
        /// Brings it to a plane.
        Plate = 0,
        /// Brings it to the heights along a line of points: a road, a ramp or a trench.
        Path = 1,
        /// Moves no ground. Like every feature, it is guarded from brushes.
        KeepOut = 2,
    }
}

byte_enum! {
    /// The outline of a plate or a keep-out zone.
    pub enum FeatureShape {
        /// `HalfX_mm` by `HalfY_mm`.
        Rectangle = 0,
        /// Of radius `HalfX_mm`.
        Disc = 1,
        /// Through `Points`. If it crosses itself, the even-odd rule says what is inside.
        Polygon = 2,
    }
}

byte_enum! {
    /// Which way a feature may move the ground.
    pub enum FeatureEarthworks {
        /// Down and up.
        CutAndFill = 0,
        /// Down only.
        CutOnly = 1,
        /// Up only.
        FillOnly = 2,
    }
}

byte_enum! {
    /// What an op does to the stack.
    pub enum FeatureOpKind {
        /// Adds a feature with a new id.
        Insert = 0,
        /// Changes the feature with this id, which keeps its rank.
        Replace = 1,
        /// Takes out the feature with this id. No other field is read.
        Remove = 2,
        /// Takes it out, and leaves its cut, fill, classes and paint in the sculpted ground. No other field is read.
        Bake = 3,
    }
}

/// A polygon's corner or a path's point, relative to the feature's centre and height, before `Angle` rotates it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FeaturePoint {
    /// Along X.
    pub x_mm: i32,
    /// Along Y.
    pub y_mm: i32,
    /// A path's height here. A polygon does not read it.
    pub height_mm: i32,
    /// Half a path's width here; 0 for the feature's `HalfX_mm`. A polygon does not read it.
    pub half_width_mm: u32,
}

/// A C++ caller's `const FFeaturePoint*`. Rust callers leave it null, and pass a slice beside the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct PointsAddress(pub(crate) usize);

/// A non-destructive shape, such as a foundation or a road, laid over the sculpted ground.
/// The default is a flat plate with batters: side slopes that join it to the ground.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct Feature {
    /// The feature's id, chosen by the caller. Must not be 0.
    pub id: u64,
    /// World X of the centre.
    pub centre_x_mm: i32,
    /// World Y of the centre.
    pub centre_y_mm: i32,
    /// The height at the centre.
    pub height_mm: i32,
    /// Half a rectangle's length, a disc's radius, or half a path's width.
    pub half_x_mm: u32,
    /// Half a rectangle's width.
    pub half_y_mm: u32,
    /// What it does.
    pub kind: FeatureKind,
    /// Its outline, unless it is a path.
    pub shape: FeatureShape,
    /// Which way it may move the ground.
    pub earthworks: FeatureEarthworks,
    /// Whether cells whose centres are inside the outline take `GroundClass`.
    pub sets_class: Bool,
    /// Below `kGroundClasses`. `kHoleClass` makes a hole.
    pub ground_class: u8,
    /// Whether a path is a smooth curve through its points, and not straight lines between them.
    pub curved: Bool,
    /// Rotates the feature about its centre from +X toward +Y. 65536 would be 360 degrees.
    pub angle: u16,
    /// How much it rises in a metre along its own X axis.
    pub tilt_x_mm: i32,
    /// How much it rises in a metre along its own Y axis.
    pub tilt_y_mm: i32,
    /// How much a cut batter rises in a metre.
    #[default(1000)]
    pub cut_slope_mm: u32,
    /// How much a fill batter falls in a metre.
    #[default(667)]
    pub fill_slope_mm: u32,
    /// How far from the outline a batter may go. It ends in a wall if it has not met the ground by then.
    #[default(16_000)]
    pub batter_reach_mm: u32,
    /// User data. It is stored and returned, and has no effect on the ground.
    pub tag: u64,
    /// A polygon's corners or a path's points. They are copied.
    pub points: PointsAddress,
    /// How many points.
    pub point_count: usize,
    /// Whether it lays `PaintLayer` inside its outline, over the ground's own paint.
    pub paints: Bool,
    /// Below `kPaintLayers`.
    pub paint_layer: u8,
    /// A bit for each layer above 0 that shows through its paint, such as the one that players mark a road with.
    pub kept_paint_layers: u16,
    /// How far outside the outline its paint fades to nothing. Under one cell, the edge shows the grid.
    #[default(1000)]
    pub paint_shoulder_mm: u32,
}

impl Feature {
    pub(crate) fn moves_ground(&self) -> bool {
        self.kind != FeatureKind::KeepOut
    }

    /// How far from its outline the feature can paint a post.
    pub(crate) fn paint_reach_mm(&self) -> f64 {
        if self.paints.get() { self.paint_shoulder_mm.into() } else { 0.0 }
    }

    pub(crate) fn has_points(&self) -> bool {
        self.kind == FeatureKind::Path || self.shape == FeatureShape::Polygon
    }

    /// How far from its outline the feature can move a post.
    pub(crate) fn reach_mm(&self) -> f64 {
        if self.moves_ground() { self.batter_reach_mm.into() } else { 0.0 }
    }
}

impl FeatureOpKind {
    /// Whether the op reads more of its feature than the id.
    pub(crate) fn gives_feature(self) -> bool {
        !matches!(self, Self::Remove | Self::Bake)
    }
}

/// One change to the feature stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FeatureOp {
    /// What to do.
    pub kind: FeatureOpKind,
    /// The feature.
    pub feature: Feature,
    /// A feature of higher rank lies over one of lower. With 0, an insert goes on top and a replace keeps its rank.
    pub rank: u64,
}
