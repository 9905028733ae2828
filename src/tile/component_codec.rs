//! Each kind of component as planes of the tile codec. `docs/formats.md` has the layout.

use triomphe::Arc;

use super::codec::{pack_posts, unpack_posts};
use super::layout::{Extent, POSTS};
use super::paint::layers_in;
use super::{Classes, Component, ComponentKind, Heights, HeightsPool, Loose, Paint, Soil, Sunk};
use crate::grid::GROUND_CLASSES;
use crate::support::byte_io::Reader;
use crate::support::error::{Result, ensure};

fn pack_bytes(values: &[u8], out: &mut Vec<u8>) {
    let mut posts = [0; POSTS];
    posts.iter_mut().zip(values).for_each(|(post, &value)| *post = value.into());
    pack_posts(&posts, out);
}

fn unpack_bytes<const N: usize>(reader: &mut Reader<'_>, max: u8) -> Result<[u8; N]> {
    let mut posts = [0; POSTS];
    unpack_posts(reader, &mut posts)?;
    let largest = posts.iter().fold(0, |largest, &post| largest.max(post as u32));
    ensure!(largest <= max.into(), Corrupt, "a tile holds the value {largest}, past the limit of {max}");
    Ok(std::array::from_fn(|index| posts[index] as u8))
}

impl Component {
    pub fn pack(&self, out: &mut Vec<u8>) {
        match self {
            Self::Heights(heights) => pack_posts(heights.posts(), out),
            Self::Classes(classes) => {
                out.push(classes.is_some().into());
                if let Some(classes) = classes {
                    pack_bytes(classes.cells(), out);
                }
            }
            Self::Paint(paint) => {
                out.extend(Paint::of(paint).used().to_le_bytes());
                Paint::of(paint).upper_layers().iter().for_each(|(_, weights)| pack_bytes(weights, out));
            }
            Self::Soil(soil) => {
                out.push(soil.is_some().into());
                if let Some(soil) = soil {
                    pack_soil(soil, out);
                }
            }
        }
    }

    /// Reads a component from bytes that may come from anyone.
    pub fn unpack(
        kind: ComponentKind,
        extent: Extent,
        reader: &mut Reader<'_>,
        pool: &mut HeightsPool,
    ) -> Result<Self> {
        match kind {
            ComponentKind::Heights => {
                let (mut heights, mut read) = (pool.take(), Ok(()));
                heights.edit(|posts| read = unpack_posts(reader, posts));
                read?;
                ensure!(
                    Heights::RANGE.contains(heights.bounds()),
                    Corrupt,
                    "a tile's heights are out of range"
                );
                heights.settle(extent);
                Ok(Self::Heights(heights.shareable()))
            }
            ComponentKind::Classes => Ok(Self::Classes(match reader.read::<u8>()? {
                0 => None,
                _ => Classes::new(unpack_bytes(reader, GROUND_CLASSES - 1)?),
            })),
            ComponentKind::Paint => unpack_paint(reader),
            ComponentKind::Soil => Ok(Self::Soil(match reader.read::<u8>()? {
                0 => None,
                _ => unpack_soil(reader, extent)?,
            })),
        }
    }
}

fn unpack_paint(reader: &mut Reader<'_>) -> Result<Component> {
    let used: u16 = reader.read()?;
    let (mut layers, mut totals) = (Vec::new(), [0u16; POSTS]);
    for layer in layers_in(used) {
        let weights: [u8; POSTS] = unpack_bytes(reader, u8::MAX)?;
        totals.iter_mut().zip(weights).for_each(|(total, weight)| *total += u16::from(weight));
        layers.push((layer, weights));
    }
    let overfull = !layers.is_empty() && totals.iter().fold(0, |all, total| all | total) > u8::MAX.into();
    ensure!(!overfull, Corrupt, "a post's paint weights sum to more than 255");
    Ok(Component::Paint(Paint::new(layers)))
}

/// Each plane is packed as two, since its high bits follow the ground and its low bits do not.
fn pack_soil(soil: &Soil, out: &mut Vec<u8>) {
    for (plane, bits) in soil.planes().iter().zip([Loose::LOW_BITS, Sunk::LOW_BITS]) {
        let filler = plane.iter().copied().find(|&value| value != 0).unwrap_or(0);
        pack_posts(&plane.map(|value| value << (32 - bits) >> (32 - bits)), out);
        pack_posts(&plane.map(|value| (if value == 0 { filler } else { value }) >> bits), out);
    }
}

fn unpack_soil(reader: &mut Reader<'_>, extent: Extent) -> Result<Option<Arc<Soil>>> {
    let (mut planes, mut high) = ([[0; POSTS]; 2], [0; POSTS]);
    for (plane, bits) in planes.iter_mut().zip([Loose::LOW_BITS, Sunk::LOW_BITS]) {
        unpack_posts(reader, plane)?;
        unpack_posts(reader, &mut high)?;
        for (value, high) in plane.iter_mut().zip(high) {
            let low = *value & ((1 << bits) - 1);
            *value = if low == 0 { 0 } else { high << bits | low };
        }
        extent.repeat_rim(plane);
    }
    Ok(Soil::edited(&None, |empty| *empty = planes))
}
