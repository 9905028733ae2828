//! A scale as it is typed.

use anyhow::{Context, Result, bail};
use orrery_terrain_core::io::heightmap::HeightmapScale;

pub const FORMS: &str = "range:LOW:HIGH (metres at black and white), unreal:Z_SCALE[:Z_CM], unity:HEIGHT[:Y], \
                         or units:METRES_EACH[:ZERO]";

pub fn parse(text: &str) -> Result<HeightmapScale> {
    let (form, numbers) = text.split_once(':').with_context(|| format!("a scale is {FORMS}"))?;
    let number = |word: &str| word.parse().with_context(|| format!("{word:?} is not a number such as 12.5"));
    let numbers: Vec<f64> = numbers.split(':').map(number).collect::<Result<_>>()?;
    let offset = numbers.get(1).copied().unwrap_or(0.0);
    Ok(match (form, numbers.as_slice()) {
        ("range", &[low, high]) => HeightmapScale::range(low, high),
        ("unreal", &[z_scale] | &[z_scale, _]) => HeightmapScale::unreal(z_scale, offset),
        ("unity", &[height] | &[height, _]) => HeightmapScale::unity(height, offset),
        ("units", &[unit] | &[unit, _]) => HeightmapScale::units(unit, offset),
        _ => bail!("a scale is {FORMS}"),
    })
}
