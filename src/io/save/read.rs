//! Reading a save from bytes that may come from anyone.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::write::{HAS_MATERIALS, NO_MORE_TILES};
use super::{Header, KEEP_SAMPLES_HINT, SAVE, TileAllowance};
use crate::feature::{FeatureBudget, PlacedFeature, Stack, TileFeatureRef};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::{ColdTile, GroundPageXY, Materials};
use crate::support::error::{Result, ensure};
use crate::tile::Sharing;

/// Each edited tile's bytes.
pub(super) type PackedTiles<'a> = BTreeMap<TileXY, Cow<'a, [u8]>>;

pub(crate) struct Save<'a> {
    pub header: Header,
    pub materials: Materials,
    pub tiles: PackedTiles<'a>,
    /// From the bottom of the stack up.
    features: Vec<Arc<PlacedFeature>>,
}

impl<'a> Save<'a> {
    /// Checks the checksum, and that the save is for a world on `grid`.
    pub fn parse(bytes: &'a [u8], grid: &TerrainGrid) -> Result<Self> {
        let mut reader = SAVE.open(bytes)?;
        let header = Header::read(&mut reader)?;
        ensure!(
            header.grid == *grid,
            OtherBase,
            "the save is for {}, but this world is {grid}. {KEEP_SAMPLES_HINT}",
            header.grid
        );

        let mut materials = Materials::default();
        if reader.clone().read::<u16>()? == HAS_MATERIALS {
            reader.read::<u16>()?;
            materials = Materials::read(&mut reader)?;
        }
        let mut tiles = Vec::new();
        while let Some(x) = Some(reader.read::<u16>()?).filter(|&x| x != NO_MORE_TILES) {
            let (at, length) = (TileXY::new(x.into(), reader.read::<u16>()?.into()), reader.read::<u32>()?);
            ensure!(
                grid.tiles().contains(at) && length != 0,
                Corrupt,
                "the save has a tile that is empty or off the map"
            );
            tiles.try_reserve(1)?;
            tiles.push((at, Cow::Borrowed(reader.take(length as usize)?)));
        }
        let mut features = Vec::new();
        while !reader.is_empty() {
            features.try_reserve(1)?;
            features.push(Arc::new(PlacedFeature::unpack(&mut reader)?));
        }
        ensure!(
            features.is_sorted_by(|a, b| a.order() < b.order()),
            Corrupt,
            "the save's features are out of order"
        );
        Ok(Self { header, materials, tiles: tiles.into_iter().collect(), features })
    }

    pub fn stack(&self) -> Result<Stack> {
        Stack::of(&self.features, self.header.top_rank, &self.header.grid)
    }

    /// The edited tiles of each page, by ascending Y, then X.
    pub fn into_pages(
        self,
        mut allowance: TileAllowance,
        mut budget: Option<FeatureBudget>,
    ) -> Result<BTreeMap<GroundPageXY, Vec<ColdTile>>> {
        let mut tiles: BTreeMap<_, (Box<[u8]>, Vec<TileFeatureRef>)> =
            self.tiles.into_iter().map(|(at, packed)| (at, (packed.into(), Vec::new()))).collect();
        for feature in &self.features {
            let coverage = allowance.spend_on(feature, &self.header.grid)?;
            if let Some(budget) = &mut budget {
                budget.spend(feature, &coverage, &self.header.grid)?;
            }
            for (at, reach) in coverage {
                let (_, features) = tiles.entry(at).or_default();
                features.push(reach.listing(feature));
            }
        }
        let mut sharing = Sharing::default();
        let mut pages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, (packed, features)) in tiles {
            let features = (!features.is_empty()).then(|| sharing.list(at, features));
            pages.entry(GroundPageXY::of(at)).or_default().push(ColdTile { at, packed, features });
        }
        Ok(pages)
    }
}
