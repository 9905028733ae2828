//! The sole right to edit a world, which an authority or a replayer holds. An edit behind its back would reach no
//! other machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Turn, World};
use crate::support::error::{Result, ensure};

/// Counts owners. The count is odd while the last one lives.
#[derive(Default)]
pub(super) struct Ownership(AtomicU64);

pub(crate) struct Owner {
    world: Arc<World>,
    token: u64,
}

impl Ownership {
    #[inline]
    pub fn check_free(&self) -> Result<()> {
        ensure!(
            self.0.load(Ordering::Acquire) & 1 == 0,
            ReadOnly,
            "an authority or a replayer owns this world: edit through the authority, or destroy it first"
        );
        Ok(())
    }
}

impl World {
    /// A turn for the host's own edit, which an owned world refuses.
    #[inline]
    pub(super) fn take_editing_turn(&self) -> Result<Turn<'_>> {
        let turn = self.take_turn()?;
        self.ownership.check_free().map(|()| turn)
    }
}

impl Turn<'_> {
    /// Takes this turn's world from any earlier owner, which may outlive it: a server resumes from its replayer.
    pub fn take_over(&self, world: Arc<World>) -> Owner {
        let token = (world.ownership.0.load(Ordering::Acquire) + 2) | 1;
        world.ownership.0.store(token, Ordering::Release);
        Owner { world, token }
    }
}

impl Owner {
    #[inline]
    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.world.ownership.0.load(Ordering::Acquire) == self.token,
            ReadOnly,
            "a newer authority or replayer has taken this one's world over"
        );
        Ok(())
    }

    /// Takes the world again if whoever took it over has gone.
    pub fn take_back(&mut self) -> Result<()> {
        if self.check().is_err() {
            let owner = self.world.take_editing_turn()?.take_over(self.world.clone());
            *self = owner;
        }
        Ok(())
    }

    #[inline]
    pub fn take_turn(&self) -> Result<Turn<'_>> {
        let turn = self.world.take_turn()?;
        self.check().map(|()| turn)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let ownership = &self.world.ownership.0;
        _ = ownership.compare_exchange(self.token, self.token + 1, Ordering::Release, Ordering::Relaxed);
    }
}
