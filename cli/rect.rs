//! A rectangle as it is typed.

use anyhow::{Context, Result, bail};
use orrery_terrain_core::query::GroundRect;

pub const FORM: &str = "X,Y,WIDTH,HEIGHT";

pub fn parse(text: &str) -> Result<GroundRect> {
    let number =
        |word: &str| word.trim().parse().with_context(|| format!("{word:?} is not a count such as 512"));
    let numbers: Vec<u32> = text.split(',').map(number).collect::<Result<_>>()?;
    let &[x, y, width @ 1.., height @ 1..] = numbers.as_slice() else {
        bail!("a rectangle is {FORM}, with a width and height of at least 1");
    };
    Ok(GroundRect { x: x.try_into()?, y: y.try_into()?, width, height })
}
