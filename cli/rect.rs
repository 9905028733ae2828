//! A rectangle as it is typed.

use anyhow::{Context, Result, bail, ensure};
use orrery_terrain_core::query::GroundRect;

pub const FORM: &str = "X,Y,WIDTH,HEIGHT";

pub fn parse(text: &str) -> Result<GroundRect> {
    let number =
        |word: &str| word.trim().parse().with_context(|| format!("{word:?} is not a count such as 512"));
    let numbers: Vec<u32> = text.split(',').map(number).collect::<Result<_>>()?;
    let &[x, y, width, height] = numbers.as_slice() else { bail!("a rectangle is {FORM}") };
    ensure!(width > 0 && height > 0, "a rectangle's width and height are at least 1");
    Ok(GroundRect { x: x.try_into()?, y: y.try_into()?, width, height })
}
