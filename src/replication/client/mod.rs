//! The client: it applies the log in order, and predicts its own steps.

pub(super) mod apply;
pub(super) mod inbox;
pub(super) mod prediction;
pub(super) mod queue;
pub(super) mod replayer;
