//! One thread's turn at editing a world.

use std::cell::RefMut;

use parking_lot::ReentrantMutexGuard;

use super::writer::Writer;
use super::{GroundNotice, Guarded, World};
use crate::command::{SculptCommand, SculptLimits, Verdict};
use crate::error::{Result, ensure};
use crate::journal::ChangeCause;

/// Holds the writer's lock. Whatever is applied and not published by the end of a turn is lost.
pub(crate) struct Turn<'a> {
    world: &'a World,
    guarded: ReentrantMutexGuard<'a, Guarded>,
}

impl World {
    #[inline]
    pub(crate) fn take_turn(&self) -> Result<Turn<'_>> {
        let guarded = self.guarded.lock();
        ensure!(
            !guarded.in_turn.replace(true),
            InsideListener,
            "a callback may query its world, but not edit it"
        );
        let turn = Turn { world: self, guarded };
        turn.writer().start_afresh();
        Ok(turn)
    }
}

impl Drop for Turn<'_> {
    #[inline]
    fn drop(&mut self) {
        self.guarded.in_turn.set(false);
    }
}

impl Turn<'_> {
    #[inline]
    pub(super) fn writer(&self) -> RefMut<'_, Writer> {
        self.guarded.writer.borrow_mut()
    }

    #[inline]
    pub fn plan_sculpt(&self, command: &SculptCommand, limits: Option<&SculptLimits>) -> Verdict<()> {
        self.writer().plan_sculpt(command, limits, &self.world.masks)
    }

    /// Publishes what has been applied, if anything has.
    #[inline]
    pub fn publish(&self, cause: ChangeCause) -> Result<()> {
        let notice = self.writer().publish(cause)?;
        notice.inspect(|notice| self.show(notice));
        Ok(())
    }

    /// Shows the writer's newest snapshot to readers, and then tells the listeners.
    pub(super) fn show(&self, notice: &GroundNotice) {
        self.world.published.store(self.writer().snapshots.newest().clone());
        self.guarded.listeners.tell(notice);
    }
}
