//! Worlds whose base has classes, holes and paint as well as heights.

use std::borrow::Cow;

use super::boundary::{array, required, status};
use super::world::{base_of_heights, create_world};
use crate::grid::PAINT_LAYERS;
use crate::grid::TerrainGrid;
use crate::ground::BaseLayers;
use crate::support::error::{Result, TerrainStatus};
use crate::world::{TerrainWorldOptions, World};

/// What is authored beside the heights. Each array runs row by row, is copied, and may be null.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct TerrainBaseLayers {
    /// CellsX * CellsY ground classes, each below `kGroundClasses`.
    pub classes: *const u8,
    /// CellsX * CellsY bytes. A cell whose byte is not 0 is a hole, whatever its class.
    pub holes: *const u8,
    /// For each paint layer, (CellsX + 1) * (CellsY + 1) weights. Weights that sum past 255 are scaled down.
    /// Layer 0 takes what the rest leave, unless it too is given: then they are also scaled up.
    pub paint: [*const u8; 16],
}

const _: () = assert!(PAINT_LAYERS == 16, "the header needs the length of `paint` as a literal");

impl TerrainBaseLayers {
    /// # Safety
    /// Each array that is not null has the length that the grid of `layers` calls for.
    pub(super) unsafe fn add_to(&self, layers: &mut BaseLayers) -> Result<()> {
        // SAFETY: promised by the caller.
        unsafe { self.fit_to(layers, layers.cells(), |values, _| Ok(values.into())) }
    }

    /// Adds each array as `fit` returns it, which is also told whether it is one of posts.
    ///
    /// # Safety
    /// Each array that is not null has the length that a grid of these cells calls for.
    pub(super) unsafe fn fit_to(
        &self,
        layers: &mut BaseLayers,
        [cells_x, cells_y]: [usize; 2],
        fit: impl Fn(&[u8], bool) -> Result<Cow<'_, [u8]>>,
    ) -> Result<()> {
        // SAFETY: promised by the caller.
        let given =
            |first: *const u8, count, name| (!first.is_null()).then(|| unsafe { array(first, count, name) });
        if let Some(classes) = given(self.classes, cells_x * cells_y, "Classes") {
            layers.set_classes(&fit(classes?, false)?)?;
        }
        if let Some(holes) = given(self.holes, cells_x * cells_y, "Holes") {
            layers.cut_holes(&fit(holes?, false)?)?;
        }
        for (layer, first) in (0..).zip(self.paint) {
            if let Some(weights) = given(first, (cells_x + 1) * (cells_y + 1), "Paint") {
                layers.set_paint(layer, &fit(weights?, true)?)?;
            }
        }
        Ok(())
    }
}

/// `CreateAuthoredWorld`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_create_authored_abi2(
    grid: Option<&TerrainGrid>,
    heights_mm: *const i32,
    layers: Option<&TerrainBaseLayers>,
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    status(|| {
        create_world(options, out, || {
            let grid = *required(grid, "Grid")?;
            let mut authored = BaseLayers::new(grid)?;
            // SAFETY: the caller's arrays.
            unsafe { required(layers, "Layers")?.add_to(&mut authored) }?;
            // SAFETY: the caller's array.
            unsafe { base_of_heights(grid, heights_mm) }?.with_layers(authored)
        })
    })
}
