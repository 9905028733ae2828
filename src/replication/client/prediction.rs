//! A client's own steps, shown before the server has answered.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::command::{
    SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, decode, encode, require,
};
use crate::grid::Revision;
use crate::support::error::Result;
use crate::world::{Planned, World, simulate, sync_to};

/// The most steps that may wait for the server at once.
pub const MAX_PREDICTED_STEPS: usize = 128;

struct Pending {
    ticket: u64,
    /// As it comes off the wire, and in stroke 1: the server renumbers strokes.
    command: SculptCommand,
    limits: Option<SculptLimits>,
    /// The server's answer, if that has come before the record.
    seq: Option<u64>,
}

pub(crate) struct Prediction {
    /// The confirmed ground, with the pending steps on top.
    pub world: Arc<World>,
    pending: VecDeque<Pending>,
    last_ticket: u64,
    /// What `world` shows: the confirmed revision, the last ticket and the number of pending steps.
    shown: (Revision, u64, usize),
}

impl Prediction {
    pub fn new(confirmed: &Arc<World>) -> Result<Self> {
        let shown = (confirmed.query().revision(), 0, 0);
        Ok(Self { world: Arc::new(confirmed.follower()?), pending: VecDeque::new(), last_ticket: 0, shown })
    }

    pub fn predict(
        &mut self,
        confirmed: &World,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
    ) -> Verdict<u64> {
        require(command.kind == SculptKind::Brush, SculptRefusal::BadKind)?;
        require(self.pending.len() < MAX_PREDICTED_STEPS, SculptRefusal::TooManyPending)?;
        let transaction = confirmed.begin()?;
        drop(Planned::sculpt(&transaction, command, limits)?);
        // Its pages land now, because a simulation reads none.
        transaction.land_staged()?;
        drop(transaction);
        let command = SculptCommand { stroke: 1, ..decode(&encode(command)?)? };
        self.last_ticket += 1;
        self.pending.push_back(Pending {
            ticket: self.last_ticket,
            command,
            limits: limits.copied(),
            seq: None,
        });
        self.catch_up(confirmed, false)?;
        Ok(self.last_ticket)
    }

    /// Notes the server's answer: the position of the step's record, or 0 if it was refused.
    pub fn settle(&mut self, ticket: u64, seq: u64, applied: u64) {
        self.pending.iter_mut().filter(|step| step.ticket == ticket).for_each(|step| step.seq = Some(seq));
        self.drop_through(applied);
    }

    /// A step's record can come before the answer that names it. Matching it by content keeps it from showing twice.
    pub fn confirm(&mut self, command: &SculptCommand, seq: u64) {
        // The server fits a tool to the player's load.
        let is_same = |sent: &SculptCommand| {
            *sent
                == SculptCommand {
                    stroke: 1,
                    volume_cm3: sent.volume_cm3,
                    material: sent.material,
                    ..*command
                }
        };
        let named = self.pending.iter().position(|step| step.seq == Some(seq));
        let found = named
            .or_else(|| self.pending.iter().position(|step| step.seq.is_none() && is_same(&step.command)));
        if let Some(index) = found {
            self.pending.remove(index);
        }
    }

    /// A server that has restarted will answer none of them.
    pub fn drop_all(&mut self) {
        self.pending.clear();
    }

    pub fn drop_through(&mut self, applied: u64) {
        self.pending.retain(|step| step.seq.is_none_or(|seq| seq > applied));
    }

    pub fn catch_up(&mut self, confirmed: &World, reset: bool) -> Result<()> {
        let wanted = (confirmed.query().revision(), self.last_ticket, self.pending.len());
        if wanted == self.shown {
            return Ok(());
        }
        let steps = self.pending.iter().map(|step| (&step.command, step.limits.as_ref()));
        sync_to(&self.world, &*simulate(confirmed, steps)?, reset)?;
        self.shown = wanted;
        Ok(())
    }
}
