//! Single inputs that random damage would seldom make.

use orrery_terrain_core::grid::TerrainGrid;
use orrery_terrain_core::support::error::TerrainStatus;

use super::targets::{pack, stage};

#[test]
fn coarse_paint_may_sum_to_255_and_no_more() {
    let mut bytes = stage::baked(&stage::base_on(TerrainGrid::with_cells(1, 1)));
    // The index ends with the weights of the second of two layers, which are all 100.
    let last_weight = bytes.len() - pack::FOOTER_BYTES - 1;
    assert_eq!(std::mem::replace(&mut bytes[last_weight], 155), 100);
    assert!(pack::open(&bytes, None).is_ok());
    bytes[last_weight] = 156;
    let failure = pack::open(&bytes, None).err().unwrap();
    assert_eq!(failure.status, TerrainStatus::Corrupt);
    assert!(failure.message.contains("more than 255"), "{failure}");
}
