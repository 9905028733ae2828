//! The sole right to edit a world, which an authority or a replayer holds. An edit behind its back would reach no
//! other machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::World;
use super::transaction::Transaction;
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

impl Owner {
    /// Takes a world from any earlier owner, which may outlive this one: a server resumes from its replayer.
    /// The transaction shows that no edit is running.
    pub fn take_over(world: &Arc<World>, _: &Transaction<'_>) -> Self {
        let token = (world.ownership.0.load(Ordering::Acquire) + 2) | 1;
        world.ownership.0.store(token, Ordering::Release);
        Self { world: world.clone(), token }
    }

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
            let owner = Self::take_over(&self.world, &self.world.begin_edit()?);
            *self = owner;
        }
        Ok(())
    }

    #[inline]
    pub fn begin(&self) -> Result<Transaction<'_>> {
        let transaction = self.world.begin()?;
        self.check().map(|()| transaction)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let ownership = &self.world.ownership.0;
        _ = ownership.compare_exchange(self.token, self.token + 1, Ordering::Release, Ordering::Relaxed);
    }
}
